from dataclasses import replace

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.core.errors import Refusal
from annotator.exchange.exporting.archives import KEPT_EXPORTS, exports_of, is_ready, start_export
from annotator.exchange.exporting.options import PAIR_FORMATS, SPLIT_FORMATS, ExportOptions, Format
from annotator.exchange.forms import DoubtForm, ExportForm, UploadForm
from annotator.exchange.importing.reports import describe
from annotator.exchange.importing.undoing import undo_import, undoable_imports
from annotator.exchange.importing.uploads import import_jobs, read_again, start_import
from annotator.images.models import thumbnail_url
from annotator.knowledge.labels import ModelView
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role


@project_page(Role.OWNER)
def export_page(request: HttpRequest, access: Access) -> HttpResponse:
    usual = Format.GROUPS if access.project.of_individuals else None
    form = ExportForm(request.POST or None, initial={"format": request.GET.get("format", usual)})
    if form.is_valid():
        start_export(access, form.options())
        return redirect("exchange:export", access.project.slug)
    exports = [
        {"job": job, "title": Format(job.params["options"]["format"]).label, "ready": is_ready(job)}
        for job in exports_of(access.project)[:KEPT_EXPORTS]
    ]
    applies = {"pairs": " ".join(PAIR_FORMATS), "splits": " ".join(SPLIT_FORMATS)}
    context = {"exports": exports, "applies": applies, "model": ModelView.of(access.project)}
    return render_page(request, access, "exchange/export.html", 200, form=form, **context)


@project_page(Role.OWNER)
@require_POST
def confirm_export(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    """The owner has seen the exposure, and takes all the pairs or disjoint ones."""
    measured = get_object_or_404(exports_of(access.project), pk=id, result__ready=False)
    options = replace(
        ExportOptions(**measured.params["options"]), disjoint="disjoint" in request.POST
    )
    start_export(access, options, accept_exposure=True)
    measured.delete()
    return redirect("exchange:export", access.project.slug)


@project_page(Role.OWNER)
def import_page(request: HttpRequest, access: Access) -> HttpResponse:
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            job = start_import(access, form.cleaned_data["file"], form.options(), preview=True)
            return redirect("exchange:import-report", access.project.slug, job.pk)
        except Refusal as refusal:
            form.add_error("file", str(refusal))
    earlier = undoable_imports(access.project)[:20]
    return render_page(request, access, "exchange/import.html", form=form, earlier=earlier)


@project_page(Role.OWNER)
def import_report(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    """Shows a preview or an outcome. Posting settles the preview's doubt, or else imports."""
    job = get_object_or_404(import_jobs(access.project), pk=id)
    report, doubt = job.result, None
    if "option" in report:
        posted = request.POST if request.method == "POST" else None
        doubt = DoubtForm(report["option"], report["choices"], posted)
    if request.method == "POST" and (doubt is None or doubt.is_valid()):
        changes = doubt.cleaned_data if doubt else {}
        if "turn" in request.POST and report.get("likely_same_word"):
            changes = {"same_word": report["likely_same_word"]}
        following = read_again(access, job, preview=bool(changes), **changes)
        return redirect("exchange:import-report", access.project.slug, following.pk)
    for row in report.get("sample", ()):
        for image in row["images"]:
            image["url"] = thumbnail_url(image["id"])
    lines = describe(report) if "added" in report else []
    return render_page(
        request, access, "exchange/report.html", job=job, report=report, lines=lines, form=doubt
    )


@project_page(Role.OWNER)
@require_POST
def undo(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    origin = get_object_or_404(access.project.answer_imports.exclude(sha256=""), pk=id)
    messages.success(request, f"Answers undone from {origin.name}: {undo_import(origin):,}.")
    return redirect("exchange:import-answers", access.project.slug)
