"""The page of all groups, the page of one, and the form that changes them."""

from typing import Any

import numpy as np
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from annotator.core.errors import Refusal
from annotator.gallery.group_api import EditRequestSerializer, make_edit
from annotator.images.models import Image
from annotator.knowledge.grouping import (
    NO_CLASS,
    KnownGroups,
    Member,
    keeps_groups,
    live_edits,
    load_groups,
)
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Project, Role

GROUPS_PER_PAGE = 30
IMAGES_PER_PAGE = 200
SHOWN_MEMBERS = 8
EDITS_SHOWN = 5
ORDERS = {"size": "Largest first", "doubt": "Least sure first", "number": "By number"}


@project_page(Role.REVIEWER)
@require_safe
def groups_page(request: HttpRequest, access: Access) -> HttpResponse:
    project, order = access.project, request.GET.get("order", "size")
    context: dict[str, Any] = {"keeps_groups": keeps_groups(project), "orders": ORDERS.items()}
    if known := load_groups(project):
        numbers = _matching(known, request.GET.get("find", "").strip())
        keys = {"size": -known.sizes, "doubt": known.confidence}
        if order in keys:
            numbers = numbers[np.argsort(keys[order][numbers], kind="stable")]
        page = Paginator(numbers.tolist(), GROUPS_PER_PAGE).get_page(request.GET.get("page"))
        shown = {number: _spread(known.rows_of(number)) for number in page}
        images = _images(project, known, np.concatenate([np.zeros(0, int), *shown.values()]))
        groups = [
            (known.group(number), [images[row] for row in rows if row in images])
            for number, rows in shown.items()
        ]
        context |= {"page": page, "groups": groups, "total": len(known.numbers)}
    return render_page(request, access, "groups/list.html", 200, edits=_edits(project), **context)


def _matching(known: KnownGroups, text: str) -> np.ndarray:
    """The groups whose name holds the text, or that have it as their number."""
    if not text:
        return known.numbers
    named = known.numbers[known.class_of[known.numbers] != NO_CLASS].tolist()
    found = {number for number in named if text.casefold() in known.name(number).casefold()}
    if text.isdecimal() and len(text) < 16 and (heir := known.heir(int(text))):
        found.add(heir)
    return np.array(sorted(found), np.int64)


def _spread(rows: np.ndarray) -> np.ndarray:
    """From the most typical to the least, so that a group of two individuals shows as one."""
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), SHOWN_MEMBERS)).astype(int)]


def _images(
    project: Project, known: KnownGroups, rows: np.ndarray
) -> dict[int, tuple[Image, Member]]:
    """By row, without any that have been erased."""
    ids = known.members.image_ids[rows].tolist()
    found = project.images.only("path", "project").in_bulk(ids)
    pairs = zip(rows.tolist(), ids, strict=True)
    return {row: (found[pk], known.of(pk)) for row, pk in pairs if pk in found}


def _edits(project: Project) -> list[Any]:
    newest = live_edits(project).reverse().select_related("author").defer("packed_changes")
    return list(newest[:EDITS_SHOWN])


@project_page(Role.REVIEWER)
@require_safe
def group_page(request: HttpRequest, access: Access, number: int) -> HttpResponse:
    project = access.project
    if not (known := load_groups(project)):
        return redirect("gallery:all-groups", project.slug)
    if not (heir := known.heir(number)):
        raise Http404("There is no such group.")
    if heir != number:
        messages.info(request, f"Group {number} is now part of group {heir}.")
        return redirect("gallery:group", project.slug, heir)
    rows = known.rows_of(number).tolist()
    page = Paginator(rows, IMAGES_PER_PAGE).get_page(request.GET.get("page"))
    members = list(_images(project, known, np.array(list(page))).values())
    context = {"group": known.group(number), "page": page, "members": members}
    return render_page(request, access, "groups/group.html", 200, edits=_edits(project), **context)


@project_page(Role.REVIEWER)
@require_POST
def change_groups(request: HttpRequest, access: Access) -> HttpResponse:
    form = EditRequestSerializer(data=request.POST)
    try:
        if not form.is_valid():
            raise Refusal("Nothing was changed. Tick what you mean, or give a group number.")
        # The group may have been named since the page was drawn.
        if "was" in request.POST and request.POST.get("name") == request.POST["was"]:
            raise Refusal("Nothing was edited, so nothing changed.")
        messages.success(request, make_edit(access, form.validated_data).words)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    back = request.POST.get("next", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return redirect(back)
    return redirect("gallery:all-groups", access.project.slug)
