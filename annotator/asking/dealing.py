"""Choosing a person's next question: whose turn it is among audits, checks, the plan and chance."""

from random import Random

from annotator.asking.audit import draw_audit
from annotator.asking.checks import draw_check
from annotator.asking.fallback import Fallback
from annotator.asking.kinds import KINDS
from annotator.core import sql
from annotator.projects.access import Access
from annotator.projects.classes import count_classes
from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import Lane, Question, Reason, Rota, Stage
from annotator.questions.queue import Draft

AUDIT_SHARE = 1 / 8
# With a goal, the audit starts later, as it compares images with named ones.
COMPARED_AUDIT_SHARE = 1 / 4
VALIDATION_EVERY = 20
# Until there is a plan, and while a listed class has no example.
DISCOVERY_EVERY = 3
# Labels that fall due while only people who may not give them are at work wait for a reviewer.
MAX_BACKLOG = 100
# Ten tenths add up to just under one.
WHOLE = 1 - 1e-9

# A lane's first question that has one of these kinds or one of these reasons.
_FRONT = """SELECT id FROM questions_question WHERE project_id = %s AND state = 'waiting'
    AND lane = %s AND (kind IN (%s) OR reason IN (%s)) ORDER BY id LIMIT 1"""
# A pair that the owner asked for, or an odd one out, goes back in the queue when it is skipped.
_REQUESTED = """SELECT id FROM questions_question q WHERE project_id = %s AND state = 'waiting'
    AND lane = 'requested' AND (kind = 'pair' OR kind IN (%s))
    AND NOT EXISTS (SELECT 1 FROM questions_answer
    WHERE question_id = q.id AND author_id = %s AND retracted_at IS NULL) ORDER BY id LIMIT 1"""
# A second opinion goes to whoever gave the first only when they have nothing else to do.
_CHECKING = """SELECT id FROM questions_question WHERE project_id = %s AND state = 'waiting'
    AND lane = 'checking' AND kind IN (%s)
    ORDER BY coalesce(first_opinion_by, 0) = %s, id LIMIT 1"""


def _kinds_for(access: Access, has_classes: bool) -> list[str]:
    """The kinds of question that this person may be asked."""
    project = access.project
    if access.gives_labels and (project.allow_new_classes or has_classes):
        return [QuestionKind.LABEL] if project.labels_only else list(project.question_kinds)
    return [kind for kind in project.question_kinds if not KINDS[kind].names_classes]


def validation_kind(project: Project) -> str:
    """Labels only where they have no cap. Without pairs, a grid of one candidate stands in."""
    if project.labels_only:
        return QuestionKind.LABEL
    return QuestionKind.PAIR if QuestionKind.PAIR in project.question_kinds else QuestionKind.GRID


def _accrue(credit: float, share: float, can_spend: bool) -> float:
    return max(credit, min(credit + share, 1 if can_spend else MAX_BACKLOG))


class Dealer:
    """Lives for one lease, under the project's lock. The caller saves each question it deals."""

    def __init__(self, access: Access, rota: Rota, rng: Random) -> None:
        self.access = access
        self.project = access.project
        self.rota = rota
        self.rng = rng
        classes, examples = count_classes(self.project)
        self.kinds = _kinds_for(access, classes > 0)
        self.names_images = QuestionKind.LABEL in self.kinds
        self.discovering = self.names_images and examples < classes
        self.audits = self.names_images and access.gives_audit_labels
        # Or the first questions would pay for names that comparisons can give later.
        self.audit_compares = (
            self.project.has_goal and not self.project.labels_only and rota.stage != Stage.BEYOND
        )
        self.fallback = Fallback(self.project, rng)

    def deal(self) -> Question | None:
        if self.rota.stage in (Stage.CHECKING, Stage.CERTIFIED):
            question = self._audit() or self._checking_question()
        else:
            # With nothing left to learn, what remains of the audit is still worth asking.
            question = self._measuring_question() or self._training_question() or self._audit()
        if question:
            self.rota.asked += 1
        return question

    def _checking_question(self) -> Question | None:
        mine = self.project.pk, self.kinds, self.access.user.pk
        where = f"id = coalesce(({_REQUESTED}), ({_CHECKING}))"
        return next(iter(sql.select(Question, where, *mine, *mine)), None)

    def _front(self, lane: Lane, kinds: list[str]) -> Question | None:
        front = sql.select(Question, f"id = ({_FRONT})", self.project.pk, lane, kinds, [])
        return next(iter(front), None)

    def _measuring_question(self) -> Question | None:
        rota = self.rota
        share = COMPARED_AUDIT_SHARE if self.audit_compares else AUDIT_SHARE
        rota.audit_credit = _accrue(rota.audit_credit, share, self.audits)
        if self.audits and rota.audit_credit >= WHOLE:
            rota.audit_credit -= 1
            if question := self._audit():
                return question
        if rota.settled:
            return None
        if rota.asked % VALIDATION_EVERY == VALIDATION_EVERY - 1:
            kind = validation_kind(self.project)
            return self._front(Lane.VALIDATION, [kind]) if kind in self.kinds else None
        if self.rng.random() < self.project.check_share:
            return self._capped(
                self._personal(draw_check(self.access, self._due_kinds(), self.rng))
            )
        return None

    def _training_question(self) -> Question | None:
        kinds, to_goal = self._due_kinds(), self.rota.stage == Stage.LABELLING
        beyond_cap = [Reason.DISCOVERY] if self.discovering else []
        if to_goal and self.names_images:
            beyond_cap = [Reason.DISCOVERY, Reason.CLEANING]
        first = sql.select(
            Question,
            f"id = coalesce(({_REQUESTED}), ({_FRONT}))",
            *(self.project.pk, self.kinds, self.access.user.pk),
            *(self.project.pk, Lane.PLANNED, kinds, beyond_cap),
        )
        question = next(iter(first), None)
        if not question and to_goal:  # Neither chance nor a wait for the cap brings a goal nearer.
            question = self._front(Lane.PLANNED, self.kinds)
        elif not question and not self.rota.settled and not self._waits_for_names():
            question = self._personal(self._random_question(kinds))
        return self._capped(question)

    def _waits_for_names(self) -> bool:
        """Random comparisons bring no goal nearer while the first names wait for a reviewer."""
        held_up = self.project.has_goal and not self.names_images and not self.rota.stage
        return held_up and self._front(Lane.PLANNED, [QuestionKind.LABEL]) is not None

    def _label_credit(self) -> float:
        share = 1 if self.project.labels_only else self.project.label_share
        return _accrue(self.rota.label_credit, share, self.names_images)

    def _due_kinds(self) -> list[str]:
        """The person's kinds, without labels unless the owner's cap allows one now."""
        labels_due = self._label_credit() >= WHOLE
        return [kind for kind in self.kinds if kind != QuestionKind.LABEL or labels_due]

    def _capped(self, question: Question | None) -> Question | None:
        """Count a question towards the cap on labels."""
        if question:
            spent = question.kind == QuestionKind.LABEL
            self.rota.label_credit = max(0, self._label_credit() - spent)
        return question

    def _random_question(self, kinds: list[str]) -> Draft | None:
        cold = not self.rota.planned and self.discovering
        due = cold and self.rota.asked % DISCOVERY_EVERY == DISCOVERY_EVERY - 1
        if due and (draft := self.fallback.draw(QuestionKind.LABEL, Reason.DISCOVERY)):
            return draft
        # A random name tells more than a random comparison.
        for kind in sorted(kinds, key=lambda each: not KINDS[each].names_classes):
            if KINDS[kind].stands_in_for not in kinds and (draft := self.fallback.draw(kind)):
                return draft
        return None

    def _audit(self) -> Question | None:
        if self.audits and self.audit_compares:
            return self._front(Lane.AUDIT, self.kinds)
        return self._personal(draw_audit(self.access)) if self.audits else None

    def _personal(self, draft: Draft | None) -> Question | None:
        return draft.question(self.project, Lane.PERSONAL) if draft else None
