"""Each chart's and table's data as flat rows. The API, the CSV files and the charts share them."""

from collections.abc import Iterator
from typing import Any

from annotator.reports.breakdown import Breakdown
from annotator.reports.comparison import Axis
from annotator.reports.curve import Point
from annotator.reports.report import Report
from annotator.rounds.models import ModelVersion
from training.evaluation.intervals import Estimate
from training.evaluation.scores import Score

Row = dict[str, Any]
# The forecast is drawn until the effort is this multiple of today's.
PROJECTED = [1 + step / 16 for step in range(9)]


def _with_interval(name: str, estimate: Estimate | None) -> Row:
    values = (estimate.value, estimate.low, estimate.high) if estimate else (None, None, None)
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _score_columns(score: Score | None) -> Row:
    return {
        **_with_interval("accuracy", score.accuracy if score else None),
        **_with_interval("balanced_accuracy", score.balanced if score else None),
        "audit_count": score.count if score else 0,
    }


def _point_columns(point: Point) -> Row:
    version, tested = point.version, point.test_score
    return {
        "id": version.pk,
        "number": version.number,
        "kind": version.kind,
        "seconds": point.spent.seconds,
        "cost": point.spent.cost,
        "estimated_cost": point.spent.estimated_cost,
        "cost_complete": point.spent.cost_complete,
        "answer_count": version.answer_count,
        **_score_columns(point.score),
        "pair_accuracy": version.validation_pair_accuracy,
        "pair_count": version.validation_pair_count,
        **_with_interval("test_accuracy", tested.accuracy if tested else None),
        **_with_interval("test_balanced_accuracy", tested.balanced if tested else None),
        "test_count": tested.count if tested else 0,
    }


def version_row(point: Point) -> Row:
    version = point.version
    own = ("created_at", "head", "device", "training_seconds", "image_count", "pinned")
    details = {name: getattr(version, name) for name in own}
    return _point_columns(point) | details | {"pruned": not version.folder}


def curve_rows(report: Report, axis: Axis) -> list[Row]:
    return [
        _point_columns(point) | report.comparison.at(point, axis, report.balanced)
        for point in report.points
    ]


def projection_rows(report: Report) -> list[Row]:
    """The forecast on each axis, supposing that the mix of questions and their prices stay."""
    forecast, newest = report.forecast, report.newest
    if not forecast or not newest or report.rota.settled:
        return []
    spent = newest.spent
    return [
        {
            "seconds": multiple * forecast.effort,
            "cost": None if spent.cost is None else multiple * spent.cost,
            "answer_count": newest.version.answer_count + round((multiple - 1) * spent.count),
            **vars(forecast.accuracy_at(multiple * forecast.effort)),
        }
        for multiple in PROJECTED
    ]


def curve_chart(report: Report) -> Row:
    """What the page's chart draws, for every axis, so that switching needs no request."""
    return {
        "points": [_point_columns(point) for point in report.points],
        "rivals": {
            axis.value: [report.comparison.at(p, axis, report.balanced) for p in report.points]
            for axis in Axis
        },
        "projection": projection_rows(report),
        "balanced": report.balanced,
        "audit_count": len(report.audit),
        "test_count": len(report.outside),
        "baseline": report.baseline,
        # Beside a goal for the labels, the model's own target would be taken for that goal.
        "target": None if report.project.has_goal else report.project.target_accuracy,
        "currency": report.project.currency,
    }


def class_rows(breakdown: Breakdown) -> list[Row]:
    return [
        {
            "class_id": named.id,
            "name": named.name,
            "audit_count": found.actual_count,
            "predicted_count": found.predicted_count,
            "right_count": found.right_count,
            **_with_interval("precision", found.precision),
            **_with_interval("recall", found.recall),
        }
        for named, found in breakdown.classes
    ]


def import_rows(breakdown: Breakdown) -> list[Row]:
    return [
        {"import_id": import_id, "name": name, **_score_columns(score)}
        for import_id, name, score in breakdown.imports
    ]


def confusion_rows(breakdown: Breakdown) -> list[Row]:
    return [
        {
            "actual": cell.actual.name,
            "predicted": cell.predicted.name if cell.predicted.id else None,
            "count": cell.count,
        }
        for cell in breakdown.cells.values()
    ]


def loss_rows(version: ModelVersion) -> Iterator[Row]:
    for name, losses in version.losses.items():
        for step, loss in enumerate(losses, start=1):
            yield {"curve": name, "step": step, "loss": loss}
