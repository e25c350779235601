"""The pages. Each keeps itself up to date by fetching its own address again."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from annotator.core.errors import Refusal
from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job
from annotator.jobs.status import worker_status
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.changes import change_settings
from annotator.projects.models import Measure, Project, QuestionKind, Role
from annotator.projects.revisions import lock_tally
from annotator.reports import headline, rows
from annotator.reports.audit import Audit, load_audit
from annotator.reports.breakdown import Breakdown
from annotator.reports.comparison import Axis
from annotator.reports.groups import groups_context
from annotator.reports.next_step import next_step
from annotator.reports.refresh import request_refresh
from annotator.reports.report import Report
from annotator.reports.samples import class_samples
from annotator.reports.scoring import for_scoring
from annotator.reports.wording import counted
from annotator.rounds import pruning
from annotator.rounds.deep.triggers import is_outdated
from annotator.rounds.job_kinds import DEEP_ROUND, EMBEDDING, NEW_BODY, QUICK_ROUND
from annotator.rounds.new_body.short_list import others_listed
from annotator.rounds.new_body.status import body_comparison, body_status
from annotator.rounds.versions import latest_version, pin_version, serving_version

VERSIONS_PER_PAGE = 25
FAILURE_SHOWN_FOR = timedelta(hours=1)
MAX_AUDIT_SIZE = 100_000


@project_page(Role.ANNOTATOR)
@require_safe
def dashboard(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    if not access.can_review:
        return redirect("questions:annotate", project.slug)
    report = Report(project)
    request_refresh(report)
    template = "groups/dashboard.html" if project.of_individuals else "reports/dashboard.html"
    context = _dashboard_context(report) | groups_context(project)
    context["next_step"] = next_step(report, access)
    return render_page(request, access, template, **context)


def _dashboard_context(report: Report) -> dict[str, Any]:
    workers, newest = worker_status(report.project), report.newest
    failures = [job for job in workers.failures if _still_matters(job, report.project)]
    return {
        "report": report,
        "goal": report.goal,
        "lead": headline.lead(report),
        "advice": headline.advice(report),
        "verdict": report.verdict and headline.verdict_words(report.verdict, report),
        "chart": rows.curve_chart(report),
        "mistakes": Breakdown(newest.version, report.audit).mistakes[:5] if newest else [],
        "samples": class_samples(report.project) if report.project.is_demo else [],
        "givers": report.audit.givers.most_common(),
        "on_order": report.audit.on_order(report.project.audit_size),
        "pinned": next((point for point in report.points if point.version.pinned), None),
        "workers": workers,
        "body": body_status(report.project),
        "jobs": [(KINDS[job.kind], job) for job in workers.active],
        "failures": [(KINDS[job.kind], job) for job in failures],
        "axes": Axis.choices,
        "measures": Measure.choices,
    }


def _still_matters(failure: Job, project: Project) -> bool:
    """Learning stays stopped until it succeeds. Anything else is old news after a while."""
    if failure.kind == NEW_BODY.name:
        return False  # It has a calmer notice of its own, as the present model goes on.
    if failure.kind == DEEP_ROUND.name and is_outdated(failure, project):
        return False
    recent = failure.finished_at and timezone.now() - failure.finished_at < FAILURE_SHOWN_FOR
    return bool(recent) or failure.kind in (QUICK_ROUND.name, EMBEDDING.name)


@project_page(Role.REVIEWER)
@require_safe
def models(request: HttpRequest, access: Access) -> HttpResponse:
    project, report = access.project, Report(access.project)
    versions = for_scoring(project).order_by("-number")
    if only_kept := "kept" in request.GET:
        versions = versions.exclude(folder="")
    page = Paginator(versions, VERSIONS_PER_PAGE).get_page(request.GET.get("page"))
    serving = serving_version(project)
    context: dict[str, Any] = {
        "page": page,
        "points": [report.point_of(version) for version in page],
        "serving": serving and report.point_of(serving),
        "latest": latest_version(project),
        "audit_count": len(report.audit),
        "test_count": len(report.outside),
        "only_kept": only_kept,
        "pruning_rule": pruning.RULE,
        "body": body_status(project),
        "short_list": others_listed(project),
        "comparison": body_comparison(project),
        "days_kept": pruning.CONTENDERS_KEPT.days,
    }
    return render_page(request, access, "reports/models.html", **context)


@project_page(Role.REVIEWER)
@require_safe
def version(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    report = Report(access.project)
    shown = get_object_or_404(access.project.versions, number=number)
    context: dict[str, Any] = {
        "report": report,
        "version": shown,
        "point": report.point_of(shown),
        "breakdown": Breakdown(shown, report.audit),
        "latest": latest_version(access.project),
        "losses": {name: losses for name, losses in shown.losses.items() if losses},
    }
    return render_page(request, access, "reports/version.html", **context)


@project_page(Role.OWNER)
@require_POST
def pin(request: HttpRequest, access: Access, number: int | None = None) -> HttpResponse:
    project = access.project
    chosen = None if number is None else get_object_or_404(project.versions, number=number)
    try:
        pin_version(project, chosen)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        which = f"version {number} until you unpin it" if chosen else "the newest version"
        messages.success(request, f"Predictions now come from {which}.")
    return redirect("reports:models", project.slug)


@project_page(Role.OWNER)
@require_POST
def order_audit(request: HttpRequest, access: Access) -> HttpResponse:
    project, form = access.project, OrderForm(request.POST)
    try:
        if not form.is_valid():
            raise Refusal(f"Order between 1 and {MAX_AUDIT_SIZE:,} audit labels.")
        added = order_audit_labels(project, load_audit(project), form.cleaned_data["count"])
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        ordered = counted(added, "more audit label")
        messages.success(request, f"Ordered {ordered}, to be mixed in with the other questions.")
    return redirect("reports:dashboard", project.slug)


@project_page(Role.OWNER)
@require_POST
def lead_measure(request: HttpRequest, access: Access) -> HttpResponse:
    form = MeasureForm(request.POST)
    if form.is_valid():
        choose_lead_measure(access.project, form.cleaned_data["measure"])
    else:
        messages.error(request, "Choose accuracy or balanced accuracy.")
    return redirect("reports:dashboard", access.project.slug)


class OrderForm(forms.Form):
    count = forms.IntegerField(min_value=1, max_value=MAX_AUDIT_SIZE)


class MeasureForm(forms.Form):
    measure = forms.ChoiceField(choices=Measure.choices)


@transaction.atomic
def order_audit_labels(project: Project, audit: Audit, count: int) -> int:
    """Lengthen the audit by `count` images that have no label yet. Returns how many there were."""
    if QuestionKind.LABEL not in project.question_kinds:
        raise Refusal("Audit labels are label questions. Switch those on in the settings first.")
    lock_tally(project)
    project.refresh_from_db(fields=["audit_size"])
    places = audit.open_places
    added = places[(places >= project.audit_size) & (places < MAX_AUDIT_SIZE)][:count]
    if not len(added):
        raise Refusal("Every audit image is labelled or on order. Import more images to get more.")
    change_settings(project, {"audit_size": int(added[-1]) + 1})
    return len(added)


def choose_lead_measure(project: Project, measure: str) -> None:
    project.lead_measure = measure
    project.save(update_fields=["lead_measure"])
