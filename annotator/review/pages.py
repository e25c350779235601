"""The Review page."""

from contextlib import suppress

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.asking.answering import MAX_SECONDS
from annotator.core.errors import Refusal
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role
from annotator.review.cards import Describer
from annotator.review.queue import waiting_items
from annotator.review.settling import settle, settlements, unsettle

HISTORY_PAGE = 10


def _skipped(request: HttpRequest) -> int:
    with suppress(forms.ValidationError):
        return forms.IntegerField(min_value=0).clean(request.GET.get("skip"))
    return 0


def _seconds(request: HttpRequest) -> float | None:
    with suppress(forms.ValidationError):
        return min(forms.FloatField(min_value=0).clean(request.POST.get("seconds")), MAX_SECONDS)
    return None


def _back(request: HttpRequest, access: Access) -> HttpResponse:
    url, skipped = reverse("review:review", args=[access.project.slug]), _skipped(request)
    return redirect(f"{url}?skip={skipped}" if skipped else url)


@project_page(Role.REVIEWER)
def review(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    if request.method == "POST":
        try:
            settle(access, request.POST.get("verdict", ""), _seconds(request))
        except Refusal as refusal:
            messages.error(request, str(refusal))
        return _back(request, access)

    # The page comes back with `searched` when a search ends, or a busy project would never rest.
    waiting = waiting_items(project, search="searched" not in request.GET)
    place = _skipped(request) if _skipped(request) < len(waiting.items) else 0
    describer = Describer(project)
    page = Paginator(settlements(project), HISTORY_PAGE).get_page(request.GET.get("page"))
    history = describer.history(list(page))
    return render_page(
        request,
        access,
        "review/review.html",
        waiting=waiting,
        place=place,
        card=describer.card(waiting.items[place]) if waiting.items else None,
        page=page,
        history=history,
        undoable=next(
            (s for s in history if s.in_force and s.decision.author == access.user), None
        ),
    )


@project_page(Role.REVIEWER)
@require_POST
def undo(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    try:
        unsettle(access, get_object_or_404(settlements(access.project), pk=id))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return _back(request, access)
