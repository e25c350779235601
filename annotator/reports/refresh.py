"""Asking workers for the figures that a request may not compute.

They are asked only while somebody looks at the project, and only when the figures are outgrown.
"""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotator.jobs.kinds import JobKind
from annotator.jobs.models import JobState
from annotator.jobs.queueing import enqueue, latest_job
from annotator.projects.models import Project
from annotator.reports.audit import Audit
from annotator.reports.comparison import Axis
from annotator.reports.curve import Point
from annotator.reports.job_kinds import LABELS_ALONE, RESCORING
from annotator.reports.report import Report

MIN_AUDIT_LABELS = 20
MIN_LABELS_AFFORDED = 10
# A comparison is made again when the audit has grown by this much.
AUDIT_GROWTH = 1.25
# After a job its kind rests for this many times as long as it took, and for at least this long.
REST_RATIO = 10
LEAST_REST = timedelta(seconds=20)
REST_AFTER_FAILURE = timedelta(minutes=10)


def request_refresh(report: Report) -> None:
    newest = report.newest
    if not newest or not newest.score or report.importing:
        return
    if any(_can_catch_up(point, newest, report.audit) for point in report.points):
        _enqueue_if_rested(RESCORING, report.project)
    needed = round(max(report.comparison.labels_afforded(newest, axis) or 0 for axis in Axis))
    if _comparison_is_due(report, needed, newest.score.count):
        _enqueue_if_rested(LABELS_ALONE, report.project, labels=needed)


def _can_catch_up(point: Point, newest: Point, audit: Audit) -> bool:
    version = point.version
    names_a_class = not audit.today.keys().isdisjoint(version.class_ids)
    runnable = version.folder and names_a_class and version.body_id == newest.version.body_id
    seen, wanted = (each.score.count if each.score else 0 for each in (point, newest))
    return bool(runnable) and seen < wanted


def _comparison_is_due(report: Report, labels_needed: int, audit_count: int) -> bool:
    if audit_count < MIN_AUDIT_LABELS or labels_needed < MIN_LABELS_AFFORDED:
        return False
    curves = report.comparison.curves
    if curves is None or audit_count >= AUDIT_GROWTH * curves.audit_count:
        return True
    reach = max(curves.label_counts, default=0) - curves.free_labels
    return labels_needed > reach and not curves.exhausted


def _enqueue_if_rested(kind: JobKind, project: Project, **params: Any) -> None:
    if last := latest_job(kind, project):
        if last.finished_at is None:
            return
        took = last.finished_at - (last.started_at or last.finished_at)
        least = LEAST_REST if last.state == JobState.DONE else REST_AFTER_FAILURE
        rest = max(least, REST_RATIO * took)
        if timezone.now() < last.finished_at + rest:
            return
    enqueue(kind, project, params)
