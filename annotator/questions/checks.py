"""Blind checks and second opinions, mixed in among one person's questions.

They are drawn inside the lease's transaction, so each comes from a few small random windows of an
index. They show pool images alone, which keeps audit and validation images out of training.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q

from annotator.images.models import ID_LIMIT, ImageRole
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, QuestionKind, Role
from annotator.questions.fallback import GRID_SIZE
from annotator.questions.known import REVIEWING_ROLES, Topic, known_about, votes_in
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
    members = access.project.memberships.exclude(user=access.user)
    colleagues = dict(members.values_list("user_id", "role"))
    if not kinds or (access.can_review and not colleagues):
        return None
    administrators = User.objects.filter(is_superuser=True).exclude(pk=access.user.pk)
    colleagues |= dict.fromkeys(administrators.values_list("id", flat=True), Role.OWNER)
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
        topics = self._with_ground_truth() + self._said_by_reviewers()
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
        asked = Question.objects.filter(project=self.access.project, key__in=keyed)
        for key, holder, taker in asked.values_list("key", "holder", "turns__user"):
            if self.access.user.pk in (holder, taker):
                keyed.pop(key, None)
        for image_ids in keyed.values():
            shown = self.rng.sample(image_ids, 2) if kind == QuestionKind.PAIR else image_ids
            return Draft(kind, list(shown), reason)
        return None

    def _showable(self, image_ids: list[int]) -> dict[int, str]:
        """The subject of each of these that is in the pool and fit to show."""
        return dict(showable_images().filter(pk__in=set(image_ids)).values_list("id", "subject"))

    def _with_ground_truth(self) -> list[Topic]:
        pool = self.access.project.images.filter(role=ImageRole.POOL, true_class__isnull=False)
        ids = pool.order_by("id").values_list("id", flat=True)
        start = self.rng.randrange(ID_LIMIT)
        window = list(ids.filter(id__gte=start)[:WINDOW])
        window += ids.filter(id__lt=start)[: WINDOW - len(window)]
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
        answers = self.access.project.answers.filter(author=person, kind=kind)
        ids = answers.order_by("id").values_list("id", flat=True)
        if (first := ids.first()) is None:
            return []
        start = self.rng.randint(first, ids.last() or first)
        window = list(ids.filter(id__gte=start)[:WINDOW])
        return window + list(ids.filter(id__lt=start)[: WINDOW - len(window)])


class CheckCounts(NamedTuple):
    """By the true answer: same, different, a class."""

    checked: tuple[int, int, int]
    failed: tuple[int, int, int]


def check_counts(project: Project) -> dict[int, CheckCounts]:
    """Each person's checks, marked against what is known today, for the learner's error rates."""
    checks = project.statements.filter(answer__reason=Reason.CHECK)
    votes = list(votes_in(checks, current_class_ids(project)))
    known = known_about(project, (image_id for vote in votes for image_id in vote.topic))
    counts: defaultdict[int, list[int]] = defaultdict(lambda: [0] * 6)
    for vote in votes:
        if (truth := known.answer(vote.topic, vote.role)) is not None:
            channel = 2 if len(vote.topic) == 1 else 1 - truth
            counts[vote.person][channel] += 1
            counts[vote.person][3 + channel] += vote.value != truth
    return {
        person: CheckCounts((n[0], n[1], n[2]), (n[3], n[4], n[5])) for person, n in counts.items()
    }
