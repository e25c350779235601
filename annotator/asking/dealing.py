"""Choosing a person's next question: whose turn it is among audits, checks, the plan and chance."""

from functools import cached_property
from random import Random

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.asking.audit import draw_audit
from annotator.asking.checks import draw_check
from annotator.asking.fallback import Fallback
from annotator.core.prepared import prepared
from annotator.projects.access import Access
from annotator.projects.classes import classes_without_example
from annotator.projects.models import ImageClass, Project, QuestionKind
from annotator.questions.models import Answer, Lane, Question, QuestionState, Reason, Rota
from annotator.questions.queue import Draft

AUDIT_SHARE = 1 / 8
VALIDATION_EVERY = 20
# Until there is a plan, and while a listed class has no example.
DISCOVERY_EVERY = 3
# Labels that fall due while only people who may not give them are at work wait for a reviewer.
MAX_BACKLOG = 100
# Ten tenths add up to just under one.
WHOLE = 1 - 1e-9


def kinds_for(access: Access) -> list[str]:
    """The kinds of question that this person may be asked."""
    project = access.project
    kinds = list(project.question_kinds)
    if QuestionKind.LABEL not in kinds:
        return kinds
    if access.gives_labels and (project.allow_new_classes or _a_class(project.pk)):
        return [QuestionKind.LABEL] if project.labels_only else kinds
    return [kind for kind in kinds if kind != QuestionKind.LABEL]


@prepared
def _a_class(project: int) -> QuerySet[ImageClass, int]:
    return ImageClass.objects.filter(project=project, retired=False).values_list("id", flat=True)[
        :1
    ]


def validation_kind(project: Project) -> str:
    """Labels only where they have no cap. Without pairs, a grid of one candidate stands in."""
    if project.labels_only:
        return QuestionKind.LABEL
    return QuestionKind.PAIR if QuestionKind.PAIR in project.question_kinds else QuestionKind.GRID


def _waiting(project: int, lane: str) -> QuerySet[Question]:
    waiting = Question.objects.filter(project=project, state=QuestionState.WAITING, lane=lane)
    return waiting.order_by("id")


@prepared
def _first_of(project: int, lane: str, kinds: list[str], reasons: list[str]) -> QuerySet[Question]:
    return _waiting(project, lane).filter(Q(kind__in=kinds) | Q(reason__in=reasons))[:1]


@prepared
def _first_requested(project: int, user: int) -> QuerySet[Question]:
    # A pair that the owner asked for goes back in the queue when somebody skips it.
    skipped = Answer.objects.filter(question=OuterRef("pk"), author=user, retracted_at=None)
    return _waiting(project, Lane.REQUESTED).filter(~Exists(skipped))[:1]


def _accrue(credit: float, share: float, can_spend: bool) -> float:
    return max(credit, min(credit + share, 1 if can_spend else MAX_BACKLOG))


class Dealer:
    """Lives for one lease, under the project's lock. The caller saves each question it deals."""

    def __init__(self, access: Access, rota: Rota, rng: Random) -> None:
        self.access = access
        self.project = access.project
        self.rota = rota
        self.rng = rng
        self.kinds = kinds_for(access)
        self.names_images = QuestionKind.LABEL in self.kinds
        self.audits = self.names_images and access.gives_audit_labels
        self.fallback = Fallback(self.project, rng)

    def deal(self) -> Question | None:
        # With nothing left to learn, what remains of the audit is still worth asking.
        question = self._measuring_question() or self._training_question() or self._audit()
        if question:
            self.rota.asked += 1
        return question

    def _measuring_question(self) -> Question | None:
        rota = self.rota
        rota.audit_credit = _accrue(rota.audit_credit, AUDIT_SHARE, self.audits)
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
        kinds = self._due_kinds()
        discovering = self.names_images and self._a_class_lacks_an_example
        reasons = [Reason.DISCOVERY.value] if discovering else []
        question = self._requested() or self._front(Lane.PLANNED, kinds, reasons)
        if not question and not self.rota.settled:
            question = self._personal(self._random_question(kinds))
        return self._capped(question)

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

    @cached_property
    def _a_class_lacks_an_example(self) -> bool:
        return bool(classes_without_example(self.project.pk))

    def _random_question(self, kinds: list[str]) -> Draft | None:
        cold = not self.rota.planned and self.names_images and self._a_class_lacks_an_example
        due = cold and self.rota.asked % DISCOVERY_EVERY == DISCOVERY_EVERY - 1
        if due and (draft := self.fallback.draw(QuestionKind.LABEL, Reason.DISCOVERY)):
            return draft
        # A random label tells more than a random pair, and a random grid is mostly wasted time.
        for kind in (QuestionKind.LABEL, QuestionKind.PAIR):
            if kind in kinds and (draft := self.fallback.draw(kind)):
                return draft
        only_grids = QuestionKind.GRID in kinds and QuestionKind.PAIR not in kinds
        return self.fallback.draw(QuestionKind.GRID) if only_grids else None

    def _audit(self) -> Question | None:
        return self._personal(draw_audit(self.access)) if self.audits else None

    def _requested(self) -> Question | None:
        return next(iter(_first_requested(self.project.pk, self.access.user.pk)), None)

    def _front(
        self, lane: Lane, kinds: list[str], reasons: list[str] | None = None
    ) -> Question | None:
        """The lane's first question that has one of these kinds or one of these reasons."""
        return next(iter(_first_of(self.project.pk, lane, kinds, reasons or [])), None)

    def _personal(self, draft: Draft | None) -> Question | None:
        return draft.question(self.project, Lane.PERSONAL) if draft else None
