"""The import page."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import Count
from django.http import HttpRequest, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from annotator.image_imports.boxes.matching import USUAL_CONFIDENCE
from annotator.image_imports.estimate import LARGE_BYTES, LARGE_FILES, PREVIEWS
from annotator.image_imports.in_place.changing import fault_counts, faulty_files
from annotator.image_imports.roles import imbalance, shared_subjects
from annotator.image_imports.sessions import USUAL_GAP_MINUTES, without_subject
from annotator.image_imports.summary import (
    CLASSES_SHOWN,
    copies_in,
    counts_of,
    describe,
    describe_classes,
    describe_source,
    warnings_in,
)
from annotator.images.models import (
    Categories,
    FileNote,
    ImageImport,
    ImageSource,
    Labels,
    images_for_test,
    import_is_running,
)
from annotator.jobs.models import JobState
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Project, Role
from annotator.tables import csv_lines
from training.imaging.limits import MEGA, current_limits, describe_bytes

IMPORTS_SHOWN = 10
NOTES_SHOWN = 50
USUAL_SIZES = (28, 56, 112, 168, 224, 336, 448)


@dataclass(frozen=True)
class PastImport:
    origin: ImageImport
    summary: str
    notes: list[FileNote]
    more_notes: int
    copies: list[FileNote]
    more_copies: int
    classes: str
    all_classes: str  # Empty where `classes` has them all.

    @classmethod
    def of(cls, origin: ImageImport) -> "PastImport":
        counts = counts_of(origin)
        if not origin.job or origin.job.state != JobState.DONE:
            counts["known"] = 0
        skipped = origin.notes.filter(image=None).order_by("path")[:NOTES_SHOWN]
        notes = [*skipped, *warnings_in(origin).order_by("path")[:NOTES_SHOWN]]
        more = counts["skipped"] + counts["warnings"] - len(notes)
        copies = list(copies_in(origin).order_by("text", "path")[:NOTES_SHOWN])
        classes = origin.job.result.get("classes", {}) if origin.job else {}
        return cls(
            origin,
            describe(counts, origin.labels),
            notes,
            more,
            copies=copies,
            more_copies=copies_in(origin).count() - len(copies),
            classes=describe_classes(classes, CLASSES_SHOWN) if classes else "",
            all_classes=describe_classes(classes) if len(classes) > CLASSES_SHOWN else "",
        )


@project_page(Role.OWNER)
def import_page(request: HttpRequest, access: Access) -> HttpResponseBase:
    project = access.project
    started = project.imports.exclude(job=None).select_related("job").order_by("-id")
    roles = dict(project.images.values_list("role").annotate(count=Count("role")))
    preview_ids = list(
        project.images.filter(fault="").order_by("id").values_list("id", flat=True)[:PREVIEWS]
    )
    return render_page(
        request,
        access,
        "images/import.html",
        imports=[PastImport.of(origin) for origin in started[:IMPORTS_SHOWN]],
        sources=[_about(source) for source in project.sources.order_by("id")],
        category_choices=Categories.choices,
        usual_confidence=USUAL_CONFIDENCE,
        running=import_is_running(project),
        roles=roles,
        warnings=list(filter(None, (imbalance(project), shared_subjects(project)))),
        test_count=images_for_test(project).count(),
        capture_count=without_subject(project).count(),
        usual_gap=USUAL_GAP_MINUTES,
        preview_ids=preview_ids,
        label_choices=Labels.choices,
        megapixels=current_limits().pixels // MEGA,
        file_size=describe_bytes(current_limits().file_bytes),
        page_data={
            "slug": project.slug,
            "largeFiles": LARGE_FILES,
            "largeBytes": LARGE_BYTES,
            "imageSize": project.image_size,
            "strongBody": _strong_body_standing(project),
            "sizes": sorted({*USUAL_SIZES, project.image_size}),
            "previewUrls": [reverse("images:model", args=[pk]) for pk in preview_ids],
        },
    )


def _about(source: ImageSource) -> dict[str, Any]:
    return {
        "source": source,
        "summary": describe_source(fault_counts(source), source.watch_minutes),
        "files": faulty_files(source)[:NOTES_SHOWN],
    }


def _strong_body_standing(project: Project) -> str:
    if project.body == settings.SAMEKIND_STRONG_BODY:
        return "in use"
    return "coming" if project.automatic_body else "off"


@project_page(Role.OWNER)
def notes_table(request: HttpRequest, access: Access, id: int) -> HttpResponseBase:
    notes = get_object_or_404(access.project.imports, pk=id).notes.order_by("path")
    rows = ((n.path, "imported" if n.image_id else "skipped", n.text) for n in notes.iterator())
    return StreamingHttpResponse(
        csv_lines(["path", "outcome", "reason"], rows, paths=["path"]),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="import-notes.csv"'},
    )
