"""What full labels alone would have bought for the same cost.

A worker measures accuracy against the number of labels. Here that becomes accuracy against time
or money, so a change of price needs no new simulation.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import models

from annotator.jobs.models import JobState
from annotator.projects.models import Project, QuestionKind, Role
from annotator.reports.answer_log import Purpose
from annotator.reports.audit import Audit
from annotator.reports.curve import Point
from annotator.reports.job_kinds import LABELS_ALONE
from annotator.reports.spending import Ledger

# With fewer timed labels than this, a label's time is assumed.
MIN_TIMED_LABELS = 5
ASSUMED_LABEL_SECONDS = 4.2


class Axis(models.TextChoices):
    SECONDS = "seconds", "Time"
    COST = "cost", "Money"
    ANSWERS = "answer_count", "Answers"


class Strategy(models.TextChoices):
    RANDOM = "random_labels", "Random labels"
    ACTIVE = "active_labels", "Labels chosen by the model"


@dataclass(frozen=True)
class LabelCurves:
    """A comparison job's result."""

    # "truth": simulated from ground truth. "audit": cross-validated on the audit labels.
    method: str
    label_counts: list[int]
    # By strategy, an (accuracy, balanced accuracy) for each count.
    scores: dict[str, list[tuple[float, float]]]
    # Whether there are no more labels to try.
    exhausted: bool
    audit_count: int
    class_ids: list[int]
    # Labels that cost the project no measured time, which the other way would have had too.
    free_labels: int
    first_free_answer_id: int

    def at(self, strategy: str, label_count: float, balanced: bool) -> float | None:
        """Interpolated in the logarithm of the count, and never beyond what was measured."""
        counts = self.label_counts
        if strategy not in self.scores or not counts or not counts[0] <= label_count <= counts[-1]:
            return None
        scores = [pair[balanced] for pair in self.scores[strategy]]
        return float(np.interp(np.log(label_count), np.log(counts), scores))


@dataclass(frozen=True)
class Comparison:
    curves: LabelCurves | None
    ledger: Ledger
    label_seconds: float
    label_cost: float | None
    label_seconds_assumed: bool

    def labels_afforded(self, point: Point, axis: Axis) -> float | None:
        """Audit labels are set aside: any way of labelling needs them to know its accuracy."""
        audit = self.ledger.until(point.version.last_answer_id, Purpose.AUDIT)
        if axis == Axis.ANSWERS:
            return point.spent.count - audit.count
        if axis == Axis.SECONDS:
            return (point.spent.seconds - audit.seconds) / self.label_seconds
        if point.spent.cost is None or not self.label_cost:
            return None
        return (point.spent.cost - (audit.cost or 0)) / self.label_cost

    def at(self, point: Point, axis: Axis, balanced: bool) -> dict[str, float | None]:
        """Each strategy's accuracy for what this point cost."""
        count, curves = self.labels_afforded(point, axis), self.curves
        if curves is None or count is None:
            return dict.fromkeys(Strategy.values)
        if point.version.last_answer_id >= curves.first_free_answer_id:
            count += curves.free_labels
        return {strategy: curves.at(strategy, count, balanced) for strategy in Strategy.values}


def load_comparison(project: Project, audit: Audit, ledger: Ledger) -> Comparison:
    done = project.jobs.filter(kind=LABELS_ALONE.name, state=JobState.DONE).order_by("-id")
    result: dict[str, Any] | None = done.values_list("result", flat=True).first()
    curves = LabelCurves(**result) if result else None
    # A merge or removal changes the task that was measured; a new class only dates the figures.
    if curves and not set(curves.class_ids) <= set(audit.today.values()):
        curves = None
    label = ledger.by_kind.get(QuestionKind.LABEL)
    measured = label is not None and label.count >= MIN_TIMED_LABELS and label.seconds > 0
    seconds = label.seconds if label and measured else ASSUMED_LABEL_SECONDS
    cost = label.cost if label and measured else None
    if cost is None:
        cost = project.price_of(QuestionKind.LABEL, seconds, Role.ANNOTATOR)
    return Comparison(curves, ledger, seconds, cost, not measured)
