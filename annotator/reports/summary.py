"""The dashboard's conclusions as data."""

import math

from annotator.reports import headline
from annotator.reports.report import Report
from annotator.reports.rows import Row, projection_rows


def summary_of(report: Report) -> Row:
    return {
        "sentence": f"{headline.standing(report)} {headline.outlook(report)}".strip(),
        "advice": headline.advice(report),
        "lead_measure": report.project.lead_measure,
        "baseline": report.baseline,
        "forecast": _forecast_row(report),
        "projection": projection_rows(report),
        "audit_labels": giver_rows(report),
        "costs": report.ledger.by_purpose(),
        "question_kinds": report.ledger.by_kind.values(),
        "simulated_answer_count": report.simulated_count,
    }


def giver_rows(report: Report) -> list[Row]:
    return [giver._asdict() | {"count": n} for giver, n in report.audit.givers.most_common()]


def _forecast_row(report: Report) -> Row | None:
    if report.forecast is None:
        return None
    target = report.project.target_accuracy
    further = report.forecast.effort_to_reach(target)
    seconds = {"seconds_low": further.low, "seconds": further.middle, "seconds_high": further.high}
    finite = {name: None if math.isinf(value) else value for name, value in seconds.items()}
    return {"target": target, **finite, "plateau": report.forecast.plateau}
