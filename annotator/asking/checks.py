"""Blind checks and second opinions, mixed in among one person's questions.

They are drawn inside the lease's transaction, so each comes from a few small random windows of an
index. They show pool images alone, which keeps audit and validation images out of training.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from django.db.models import Q

from annotator.asking.fallback import window_from
from annotator.asking.kinds import KINDS, Facts
from annotator.core import sql
from annotator.images.models import ID_LIMIT
from annotator.knowledge.consensus import REVIEWING_ROLES, Topic, known_about, votes_in
from annotator.knowledge.usable import showable
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, QuestionKind, Role
from annotator.questions.models import Answer, Outcome, Reason, Statement, key_for
from annotator.questions.queue import Draft

# Enough that two images share a class even among several hundred classes.
WINDOW = 60
SECOND_OPINION_SHARE = 1 / 3
COLLEAGUES_TRIED = 3
CANDIDATES_TRIED = 20
NOT_ASKED_AGAIN = (Reason.CHECK, Reason.SECOND_OPINION, Reason.RULING)

_ANSWERS = "SELECT id FROM questions_answer WHERE project_id = %s AND author_id = %s AND kind = %s"
_TAKEN = """SELECT key FROM questions_question q LEFT JOIN questions_turn ON question_id = q.id
    WHERE project_id = %s AND key IN (%s) AND %s IN (holder_id, user_id)"""


def draw_check(access: Access, kinds: list[str], rng: Random) -> Draft | None:
    """A question with a known answer, or one that a colleague has answered, if there is any."""
    query = "SELECT user_id, role FROM projects_membership WHERE project_id = %s AND user_id <> %s"
    colleagues = dict(sql.run(query, access.project.pk, access.user.pk))
    if not kinds or (access.can_review and not colleagues):
        return None
    administrators = sql.run("SELECT id FROM auth_user WHERE is_superuser")
    colleagues |= {pk: Role.OWNER for (pk,) in administrators if pk != access.user.pk}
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
        subjects = showable(self.access.project, (pk for topic in topics for pk in topic))
        known = known_about(self.access.project, subjects)
        answers = {
            topic: answer
            for topic in topics
            if all(image_id in subjects for image_id in topic)
            and (answer := known.answer(topic, self.access.role)) is not None
        }
        classes = {topic[0]: answer for topic, answer in answers.items() if len(topic) == 1}
        pairs = {topic: answer for topic, answer in answers.items() if len(topic) == 2}
        sets = KINDS[kind].checks(Facts(self.access.project, subjects, classes, pairs), self.rng)
        # None unless each set has one to give, or the answer could be guessed.
        drafts = [self._unseen(kind, each, Reason.CHECK) for each in sets]
        return self.rng.choice(drafts) if all(drafts) else None

    def second_opinion(self, kind: str) -> Draft | None:
        """Chosen whatever the first answer was, as anything else would skew its author's record."""
        for person in self.rng.sample(list(self.roles), len(self.roles))[:COLLEAGUES_TRIED]:
            answers = Answer.objects.filter(
                pk__in=self._some_answers(person, kind),
                outcome__in=[Outcome.ANSWERED, Outcome.UNSURE],
                question__image_ids__isnull=False,
            ).exclude(Q(reason__in=NOT_ASKED_AGAIN) | Q(retracted_at__isnull=False))
            shown = list(answers.values_list("question__image_ids", flat=True))
            fit = showable(self.access.project, (pk for ids in shown for pk in ids))
            candidates = [ids for ids in shown if all(each in fit for each in ids)]
            if draft := self._unseen(kind, candidates, Reason.SECOND_OPINION):
                return draft
        return None

    def _unseen(self, kind: str, choices: Sequence[Sequence[int]], reason: Reason) -> Draft | None:
        """One of the choices that this person has never been given."""
        tried = self.rng.sample(choices, min(len(choices), CANDIDATES_TRIED))
        keyed = {key_for(list(image_ids)): image_ids for image_ids in tried}
        for (key,) in sql.run(_TAKEN, self.access.project.pk, list(keyed), self.access.user.pk):
            keyed.pop(key, None)
        for ids in keyed.values():
            shown = self.rng.sample(ids, len(ids)) if KINDS[kind].symmetric else ids
            return Draft(kind, list(shown), reason)
        return None

    def _with_ground_truth(self) -> list[Topic]:
        query = """SELECT id FROM images_image WHERE project_id = %s AND role = 'pool'
            AND true_class_id IS NOT NULL"""
        between = partial(_ids_between, query, self.access.project.pk)
        return [(pk,) for pk in window_from(self.rng.randrange(ID_LIMIT), between, WINDOW)]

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
        between = partial(_ids_between, _ANSWERS, *whose)
        earliest = between(0, ID_LIMIT)
        if len(earliest) < WINDOW:
            return earliest
        last = sql.run(f"{_ANSWERS} ORDER BY id DESC LIMIT 1", *whose)[0][0]
        return window_from(self.rng.randint(earliest[0], last), between, WINDOW)


def _ids_between(query: str, *values: int | str) -> list[int]:
    """The last two values are the first id, and the one after the last."""
    rows = sql.run(f"{query} AND id >= %s AND id < %s ORDER BY id LIMIT %s", *values, WINDOW)
    return [pk for (pk,) in rows]
