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
    CLEANING = "cleaning", "Mending doubtful labels"
    CERTIFICATE = "certificate", "Proving the goal"
    REVIEW = "review", "Reviewers' rulings"
    WALL = "wall", "Confirming in bulk"
    SKIPPED = "skipped", "Skipped"
    UNDONE = "undone", "Undone"
    IMPORTED = "imported", "Imported"
    BULK = "bulk", "Labelled in the gallery"


PURPOSES: dict[str, Purpose] = {
    Reason.AUDIT: Purpose.AUDIT,
    Reason.VALIDATION: Purpose.VALIDATION,
    Reason.CHECK: Purpose.CHECK,
    Reason.SECOND_OPINION: Purpose.CHECK,
    Reason.CLEANING: Purpose.CLEANING,
    Reason.CERTIFICATE: Purpose.CERTIFICATE,
    Reason.RULING: Purpose.REVIEW,
    Reason.BULK: Purpose.WALL,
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
    # How far the answers were read, and how many there were, timed or not.
    newest_id: int = 0
    count: int = 0
    undone_count: int = 0


@until_evidence_changes
def load_answer_log(project: Project, last: AnswerLog | None) -> AnswerLog:
    """Answers commit in the order of their ids, and then change only by being undone."""
    if last is None or project.answers.filter(id__lte=last.newest_id).count() != last.count:
        last = AnswerLog(np.empty(0, ANSWER), [])
    # Counted first, so that every undone answer in the count is among those read below.
    undone_count = project.answers.aggregate(count=Count("retracted_at"))["count"]
    arrived = project.answers.filter(id__gt=last.newest_id).aggregate(Max("id"), Count("id"))
    newest_id, new_count = arrived["id__max"] or last.newest_id, arrived["id__count"]
    added = _records(project.answers.filter(id__gt=last.newest_id, id__lte=newest_id))
    timed, untimed = np.concatenate([last.timed, added]), last.untimed

    any_undone = undone_count != last.undone_count
    if any_undone:
        undone = project.answers.exclude(retracted_at=None).exclude(UNTIMED)
        ids = list(undone.values_list("id", flat=True))
        timed["purpose"][np.isin(timed["id"], ids)] = Purpose.values.index(Purpose.UNDONE)
    if any_undone or len(added) != new_count:
        untimed = _untimed_groups(project)
    return AnswerLog(timed, untimed, newest_id, last.count + new_count, undone_count)


def _untimed_groups(project: Project) -> list[Untimed]:
    groups = project.answers.live().filter(UNTIMED).values_list("reason", "kind")
    return [
        Untimed(Purpose.BULK if reason == Reason.RULING else Purpose.IMPORTED, *rest)
        for reason, *rest in groups.annotate(Count("id"), Min("id"), Max("id"))
    ]


def _records(answers: QuerySet[Answer]) -> np.ndarray:
    columns = ("id", "kind", "reason", "outcome", "author_role", "seconds", "cost")
    kinds = {kind: place for place, kind in enumerate(QuestionKind.values)}
    places = {purpose: place for place, purpose in enumerate(Purpose)}
    purposes = {reason: places[PURPOSES.get(reason, Purpose.TRAINING)] for reason in Reason.values}
    # Looked up once: reading an enumeration's member is slow enough to show in this loop.
    skip, unsure, seniors = Outcome.SKIPPED, Outcome.UNSURE, {Role.REVIEWER, Role.OWNER}
    skipped = places[Purpose.SKIPPED]
    rows = answers.exclude(UNTIMED).order_by("id").values_list(*columns)
    records = [
        (
            *(pk, kinds[kind], skipped if outcome == skip else purposes[reason]),
            *(role in seniors, outcome == unsure, seconds, cost),
        )
        for pk, kind, reason, outcome, role, seconds, cost in rows
    ]
    return np.array(records, ANSWER)
