"""A project's answers as an array, kept up to date without reading them all again."""

from dataclasses import dataclass

import numpy as np
from django.db import models
from django.db.models import Count, Max, Min, Q, QuerySet

from annotator.projects.models import Project, QuestionKind, Role
from annotator.questions.models import Answer, Outcome, Reason
from annotator.reports.memo import until_evidence_changes


class Purpose(models.TextChoices):
    TRAINING = "training", "Teaching the model"
    AUDIT = "audit", "Audit labels"
    VALIDATION = "validation", "Comparing models"
    CHECK = "check", "Checks and second opinions"
    REVIEW = "review", "Reviewers' rulings"
    SKIPPED = "skipped", "Skipped"
    UNDONE = "undone", "Undone"
    IMPORTED = "imported", "Imported"
    BULK = "bulk", "Labelled in bulk"


PURPOSES: dict[str, Purpose] = {
    Reason.AUDIT: Purpose.AUDIT,
    Reason.VALIDATION: Purpose.VALIDATION,
    Reason.CHECK: Purpose.CHECK,
    Reason.SECOND_OPINION: Purpose.CHECK,
    Reason.RULING: Purpose.REVIEW,
    Reason.IMPORTED: Purpose.IMPORTED,
}
UNTIMED = Q(seconds=None) | Q(reason=Reason.RULING, seconds=0)
# `kind` and `purpose` are places in their choices. `senior` is a reviewer or an owner.
ANSWER = np.dtype(
    [
        *(("id", "i8"), ("kind", "i1"), ("purpose", "i1"), ("senior", "?"), ("unsure", "?")),
        *(("seconds", "f8"), ("cost", "f8")),
    ]
)


@dataclass(frozen=True)
class Untimed:
    """Answers of one purpose and kind that came with no time, so that their cost is unknown."""

    purpose: Purpose
    kind: str
    count: int
    first_id: int
    last_id: int


@dataclass(frozen=True, eq=False)
class AnswerLog:
    # `ANSWER` records, in the order given. An unknown cost is NaN.
    timed: np.ndarray
    untimed: list[Untimed]


@until_evidence_changes
def load_answer_log(project: Project, last: AnswerLog | None) -> AnswerLog:
    answers = project.answers.exclude(UNTIMED)
    known = last.timed if last else np.empty(0, ANSWER)
    # Answers commit in the order of their ids, and never change except by being undone or erased.
    newest = int(known["id"][-1]) if len(known) else 0
    if answers.filter(id__lte=newest).count() != len(known):
        known, newest = known[:0], 0
    timed = np.concatenate([known, _records(answers.filter(id__gt=newest))])
    undone = list(answers.exclude(retracted_at=None).values_list("id", flat=True))
    timed["purpose"][np.isin(timed["id"], undone)] = Purpose.values.index(Purpose.UNDONE)

    groups = project.answers.live().filter(UNTIMED).values_list("reason", "kind")
    untimed = [
        Untimed(Purpose.BULK if reason == Reason.RULING else Purpose.IMPORTED, *rest)
        for reason, *rest in groups.annotate(Count("id"), Min("id"), Max("id"))
    ]
    return AnswerLog(timed, untimed)


def _records(answers: QuerySet[Answer]) -> np.ndarray:
    columns = ("id", "kind", "reason", "outcome", "author_role", "seconds", "cost")
    kinds = {kind: place for place, kind in enumerate(QuestionKind.values)}
    places = {purpose: place for place, purpose in enumerate(Purpose)}
    purposes = {reason: places[PURPOSES.get(reason, Purpose.TRAINING)] for reason in Reason.values}
    # Looked up once: reading an enumeration's member is slow enough to show in this loop.
    skip, unsure, seniors = Outcome.SKIPPED, Outcome.UNSURE, {Role.REVIEWER, Role.OWNER}
    skipped = places[Purpose.SKIPPED]
    rows = answers.order_by("id").values_list(*columns)
    records = [
        (
            *(pk, kinds[kind], skipped if outcome == skip else purposes[reason]),
            *(role in seniors, outcome == unsure, seconds, cost),
        )
        for pk, kind, reason, outcome, role, seconds, cost in rows
    ]
    return np.array(records, ANSWER)
