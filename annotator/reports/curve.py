"""Accuracy against cost: one point for each model version, thinned when there are many."""

from dataclasses import dataclass

import numpy as np

from annotator.projects.models import Project
from annotator.reports.audit import Audit
from annotator.reports.outside import OutsideSet
from annotator.reports.scoring import for_scoring, score_version
from annotator.reports.spending import Ledger, Spent
from annotator.rounds.models import ModelVersion, VersionKind
from training.evaluation.scores import Score

# A curve of this many versions is drawn whole.
UNTHINNED = 60
EVEN_STEPS = 24
DEEP_KEPT = 20
FIRST_TESTED_KEPT = 20


@dataclass(frozen=True)
class Point:
    version: ModelVersion
    score: Score | None
    spent: Spent
    test_score: Score | None


def point_of(version: ModelVersion, audit: Audit, ledger: Ledger, outside: OutsideSet) -> Point:
    spent = ledger.until(version.last_answer_id)
    return Point(version, score_version(version, audit), spent, outside.score_of(version))


def curve_points(
    project: Project, audit: Audit, ledger: Ledger, outside: OutsideSet
) -> list[Point]:
    """Oldest first, and always with the first, the newest and the pinned version."""
    versions = for_scoring(project).filter(pk__in=_shown_versions(project)).order_by("number")
    return [point_of(version, audit, ledger, outside) for version in versions]


def _shown_versions(project: Project) -> set[int]:
    columns = ("id", "seconds_spent", "answer_count", "kind", "pinned", "late_predictions")
    rows = list(project.versions.order_by("number").values_list(*columns, "test_outputs"))
    if len(rows) <= UNTHINNED:
        return {row[0] for row in rows}
    ids, seconds, answers, kinds, pinned, late, _ = map(np.array, zip(*rows, strict=True))
    # Undo can lower the count of answers, and must not start a new step each time it does.
    kept = _ends_of_steps(seconds) | _ends_of_steps(np.maximum.accumulate(answers)) | pinned
    kept |= late.astype(bool)
    kept[0] = True
    # A test set that came late has only the versions that still had their weights.
    tested = np.array([row[-1] is not None for row in rows])
    if not tested[kept].all():
        kept[np.flatnonzero(tested)[:FIRST_TESTED_KEPT]] = True
    kept[np.flatnonzero(kinds == VersionKind.DEEP)[-DEEP_KEPT:]] = True
    return set(ids[kept].tolist())


def _ends_of_steps(amounts: np.ndarray) -> np.ndarray:
    """Marks the last amount in each step: even steps, and finer ones where the curve is steep.

    Steps are powers of two, so the points shown stay put while the project grows.
    """
    even = 2 ** np.ceil(np.log2(max(amounts[-1], 1) / EVEN_STEPS))
    widths = np.clip(2 ** np.floor(np.log2(np.maximum(amounts, 1)) - 1), even / 64, even)
    steps = amounts // widths * widths
    return np.append(steps[1:] != steps[:-1], True)
