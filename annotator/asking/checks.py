"""Blind checks and second opinions, mixed in among one person's questions.

They are drawn inside the lease's transaction, so each comes from a few small random windows of an
index. They show pool images alone, which keeps audit and validation images out of training.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from random import Random
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet

from annotator.asking.fallback import GRID_SIZE, window_from
from annotator.core.prepared import prepared
from annotator.images.models import ID_LIMIT, Image, ImageRole
from annotator.knowledge.known import REVIEWING_ROLES, Topic, known_about, votes_in
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Membership, Project, QuestionKind, Role
from annotator.questions.models import Answer, Outcome, Question, Reason, Statement, key_for
from annotator.questions.queue import Draft, showable_images

# Enough that two images share a class even among several hundred classes.
WINDOW = 60
SECOND_OPINION_SHARE = 1 / 3
COLLEAGUES_TRIED = 3
CANDIDATES_TRIED = 20
NOT_ASKED_AGAIN = (Reason.CHECK, Reason.SECOND_OPINION, Reason.RULING)


def draw_check(access: Access, kinds: list[str], rng: Random) -> Draft | None:
    """A question with a known answer, or one that a colleague has answered, if there is any."""
    colleagues = dict(_other_members(access.project.pk, access.user.pk))
    if not kinds or (access.can_review and not colleagues):
        return None
    colleagues |= dict.fromkeys(_other_administrators(access.user.pk), Role.OWNER)
    draw = _Draw(access, colleagues, rng)
    kind = _choose_kind(access.project, kinds, rng)
    if rng.random() < SECOND_OPINION_SHARE:
        return draw.second_opinion(kind) or draw.check(kind)
    return draw.check(kind) or draw.second_opinion(kind)


def _choose_kind(project: Project, kinds: list[str], rng: Random) -> str:
    comparisons = [kind for kind in kinds if kind != QuestionKind.LABEL]
    if not comparisons or (QuestionKind.LABEL in kinds and rng.random() < project.label_share):
        return QuestionKind.LABEL
    return rng.choice(comparisons)


@dataclass(frozen=True)
class _Draw:
    access: Access
    roles: dict[int, str]
    rng: Random

    def check(self, kind: str) -> Draft | None:
        topics = self._with_ground_truth()
        if len(topics) < WINDOW:
            topics += self._said_by_reviewers()
        subjects = self._showable([image_id for topic in topics for image_id in topic])
        known = known_about(self.access.project, subjects)
        answers = {
            topic: answer
            for topic in topics
            if all(image_id in subjects for image_id in topic)
            and (answer := known.answer(topic, self.access.role)) is not None
        }
        classes = {topic[0]: answer for topic, answer in answers.items() if len(topic) == 1}
        if kind == QuestionKind.LABEL:
            return self._unseen(kind, self._labels(classes), Reason.CHECK)
        if kind == QuestionKind.GRID:
            return self._unseen(kind, self._grids(classes), Reason.CHECK)
        answers |= {(a, b): classes[a] == classes[b] for a, b in combinations(classes, 2)}
        return self._balanced_pair(answers, subjects)

    def second_opinion(self, kind: str) -> Draft | None:
        """Chosen whatever the first answer was, as anything else would skew its author's record."""
        for person in self.rng.sample(list(self.roles), len(self.roles))[:COLLEAGUES_TRIED]:
            answers = Answer.objects.filter(
                pk__in=self._some_answers(person, kind),
                outcome__in=[Outcome.ANSWERED, Outcome.UNSURE],
                question__image_ids__isnull=False,
            ).exclude(Q(reason__in=NOT_ASKED_AGAIN) | Q(retracted_at__isnull=False))
            shown = list(answers.values_list("question__image_ids", flat=True))
            showable = self._showable([image_id for ids in shown for image_id in ids])
            candidates = [ids for ids in shown if all(each in showable for each in ids)]
            if draft := self._unseen(kind, candidates, Reason.SECOND_OPINION):
                return draft
        return None

    def _labels(self, classes: dict[int, int]) -> list[list[int]]:
        # A class's example stands beside its name on the screen.
        examples = set(self.access.project.classes.values_list("example_image_id", flat=True))
        return [[image_id] for image_id in classes if image_id not in examples]

    def _grids(self, classes: dict[int, int]) -> list[list[int]]:
        grids = []
        for reference in list(classes)[:CANDIDATES_TRIED]:
            others = self.rng.sample(list(classes), len(classes))
            alike = [i for i in others if classes[i] == classes[reference] and i != reference]
            unlike = [i for i in others if classes[i] != classes[reference]]
            shown = (alike[: self.rng.randint(1, GRID_SIZE - 2)] + unlike)[: GRID_SIZE - 1]
            if alike and unlike:
                grids.append([reference, *self.rng.sample(shown, len(shown))])
        return grids

    def _balanced_pair(self, answers: dict[Topic, int], subjects: dict[int, str]) -> Draft | None:
        """Same or different on the toss of a coin, and neither unless both are to be had."""
        pairs: tuple[list[Topic], list[Topic]] = ([], [])
        for topic, same in answers.items():
            if len(topic) == 2 and not ("" != subjects[topic[0]] == subjects[topic[1]]):
                pairs[same].append(topic)
        drafts = [self._unseen(QuestionKind.PAIR, each, Reason.CHECK) for each in pairs]
        return self.rng.choice(drafts) if all(drafts) else None

    def _unseen(self, kind: str, choices: Sequence[Sequence[int]], reason: Reason) -> Draft | None:
        """One of the choices that this person has never been given."""
        tried = self.rng.sample(choices, min(len(choices), CANDIDATES_TRIED))
        keyed = {key_for(list(image_ids)): image_ids for image_ids in tried}
        for key, holder, taker in _takers(self.access.project.pk, list(keyed)):
            if self.access.user.pk in (holder, taker):
                keyed.pop(key, None)
        for image_ids in keyed.values():
            shown = self.rng.sample(image_ids, 2) if kind == QuestionKind.PAIR else image_ids
            return Draft(kind, list(shown), reason)
        return None

    def _showable(self, image_ids: list[int]) -> dict[int, str]:
        """The subject of each of these that is in the pool and fit to show."""
        return dict(_showable_subjects(list(set(image_ids))))

    def _with_ground_truth(self) -> list[Topic]:
        between = partial(_with_truth_between, self.access.project.pk)
        window = window_from(self.rng.randrange(ID_LIMIT), between, WINDOW)
        return [(image_id,) for image_id in window]

    def _said_by_reviewers(self) -> list[Topic]:
        reviewers = [person for person, role in self.roles.items() if role in REVIEWING_ROLES]
        answer_ids = []
        for person in self.rng.sample(reviewers, len(reviewers))[:COLLEAGUES_TRIED]:
            answer_ids += self._some_answers(person, QuestionKind.LABEL)
            answer_ids += self._some_answers(person, QuestionKind.PAIR)
        said = Statement.objects.filter(answer__in=answer_ids)
        return [vote.topic for vote in votes_in(said, current_class_ids(self.access.project))]

    def _some_answers(self, person: int, kind: str) -> list[int]:
        """The ids of a run of one person's answers, from a random start."""
        whose = (self.access.project.pk, person, kind)
        earliest = _answers_between(*whose, 0, ID_LIMIT)
        if len(earliest) < WINDOW:
            return earliest
        start = self.rng.randint(earliest[0], max(earliest + _last_answer(*whose)))
        return window_from(start, partial(_answers_between, *whose), WINDOW)


@prepared
def _other_members(project: int, user: int) -> QuerySet[Membership, tuple[int, str]]:
    return Membership.objects.filter(project=project).exclude(user=user).values_list("user", "role")


@prepared
def _other_administrators(user: int) -> QuerySet[User, int]:
    return User.objects.filter(is_superuser=True).exclude(pk=user).values_list("id", flat=True)


@prepared
def _takers(project: int, keys: list[str]) -> QuerySet[Question, tuple[str, Any, Any]]:
    asked = Question.objects.filter(project=project, key__in=keys)
    return asked.values_list("key", "holder", "turns__user")


@prepared
def _showable_subjects(images: list[int]) -> QuerySet[Image, tuple[int, str]]:
    return showable_images().filter(pk__in=images).values_list("id", "subject")


@prepared
def _with_truth_between(project: int, start: int, end: int) -> QuerySet[Image, int]:
    pool = Image.objects.filter(project=project, role=ImageRole.POOL, true_class__isnull=False)
    ids = pool.order_by("id").values_list("id", flat=True)
    return ids.filter(id__gte=start, id__lt=end)[:WINDOW]


def _answer_ids(project: int, person: int, kind: str) -> QuerySet[Answer, int]:
    theirs = Answer.objects.filter(project=project, author=person, kind=kind)
    return theirs.order_by("id").values_list("id", flat=True)


@prepared
def _answers_between(
    project: int, person: int, kind: str, start: int, end: int
) -> QuerySet[Answer, int]:
    return _answer_ids(project, person, kind).filter(id__gte=start, id__lt=end)[:WINDOW]


@prepared
def _last_answer(project: int, person: int, kind: str) -> QuerySet[Answer, int]:
    return _answer_ids(project, person, kind).reverse()[:1]
