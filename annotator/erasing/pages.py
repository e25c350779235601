"""Erasing a project, and the pages that say what an erasure would take before they ask."""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from annotator.core.errors import Refusal
from annotator.core.filestore import delete_folder, project_folder
from annotator.erasing.images import (
    erase_images,
    lineage_of,
    long_work,
    remove_test_set,
    statements_about,
    with_their_photos,
)
from annotator.erasing.leftovers import delete_leftovers
from annotator.images.models import Image
from annotator.jobs.kinds import KINDS
from annotator.jobs.recovery import stop_jobs
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Project, Role
from annotator.reports.wording import counted
from annotator.rounds.pruning import delete_unused_weights

THUMBNAILS = 12

PATIENCE_SECONDS = 15.0


def erase_project(project: Project) -> None:
    """Files first: a crash then leaves a project to erase again, never files that nothing lists."""
    # A job that ran on would write new files.
    if not stop_jobs(project.jobs.all(), PATIENCE_SECONDS):
        raise Refusal("Work on this project is still stopping. Try again in a minute.")
    folder = project_folder(project.pk)
    delete_folder(folder)
    delete_leftovers(project)
    weights = {
        name for both in project.bodies.values_list("folder", "reader_folder") for name in both
    }
    project.delete()
    for name in filter(None, weights):
        delete_unused_weights(name)
    delete_folder(folder)  # A request may have stored a thumbnail meanwhile.


@project_page(Role.OWNER)
def image(request: HttpRequest, access: Access, image_id: int) -> HttpResponse:
    images = Image.with_test_set.filter(project=access.project, pk=image_id)
    return _erase(request, access, images, image=get_object_or_404(images))


@project_page(Role.OWNER)
def subject(request: HttpRequest, access: Access) -> HttpResponse:
    name = request.GET.get("subject", "")
    images = Image.with_test_set.filter(project=access.project, subject=name)
    # The empty name would match every image that has no subject.
    if not name or "\0" in name or not images.exists():
        raise Http404("No image has that subject.")
    return _erase(request, access, images, subject=name)


@project_page(Role.OWNER)
@require_POST
def remove_test_images(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        removed = remove_test_set(access.project)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    else:
        messages.success(request, f"Removed {counted(removed, 'test image')} and their scores.")
    return redirect("reports:test-images", access.project.slug)


def _erase(
    request: HttpRequest, access: Access, images: QuerySet[Image], **context: Any
) -> HttpResponse:
    asked_count, images = images.count(), with_their_photos(access.project, images)
    count, lineage = images.count(), lineage_of(access.project, images)
    stopped = ", ".join(sorted({KINDS[job.kind].label for job in long_work(access.project)}))
    if request.method == "POST":
        erase_images(access, images)
        models = f"That went into {lineage}." if lineage else "No model was trained on that."
        messages.success(request, f"Erased {counted(count, 'image')} for good. {models}")
        if stopped:
            messages.warning(request, f"Cancelled by the erasure, to be started again: {stopped}.")
        return redirect("gallery:images", access.project.slug)
    answers = statements_about(images).filter(answer__retracted_at=None).values("answer").distinct()
    return render_page(
        request,
        access,
        "erasing/erase_images.html",
        count=count,
        takes_more=count > asked_count,
        shown=images.order_by("id")[:THUMBNAILS],
        answer_count=answers.count(),
        lineage=lineage,
        stopped=stopped,
        **context,
    )


@project_page(Role.OWNER)
def project(request: HttpRequest, access: Access) -> HttpResponse:
    doomed = access.project
    if request.method == "POST":
        try:
            if request.POST.get("slug", "").strip() != doomed.slug:
                raise Refusal(f"Nothing was erased. To go ahead, type {doomed.slug}.")
            erase_project(doomed)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        else:
            messages.success(request, f"{doomed.name} is erased, with its models.")
            return redirect("projects:list")
    return render_page(
        request, access, "erasing/erase_project.html", versions=doomed.versions.count()
    )
