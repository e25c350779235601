"""What the buttons about the body do, on the dashboard and the Models page."""

from collections.abc import Callable
from functools import wraps

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.core.errors import Refusal
from annotator.jobs.queueing import cancel, latest_job
from annotator.projects.access import Access, View, project_page
from annotator.projects.models import Role
from annotator.rounds.job_kinds import TRY_BODIES
from annotator.rounds.new_body import requests
from annotator.rounds.new_body.short_list import (
    MOST_CONTENDERS,
    Contender,
    check_source,
    others_listed,
)

SOURCE = forms.CharField(max_length=500, error_messages={"required": "Give a model's name."})
IMAGE_SIZE = forms.IntegerField(min_value=16, max_value=1024, required=False)


def button(act: Callable[[HttpRequest, Access], None]) -> View:
    """For owners. It leads back to the page that it was on, which shows what came of it."""

    @project_page(Role.OWNER)
    @require_POST
    @wraps(act)
    def view(request: HttpRequest, access: Access) -> HttpResponse:
        try:
            act(request, access)
        except Refusal as refusal:
            messages.error(request, str(refusal))
        except ValidationError as error:
            messages.error(request, " ".join(error.messages))
        page = "dashboard" if request.GET.get("back") == "dashboard" else "models"
        return redirect(f"reports:{page}", access.project.slug)

    return view


@button
def accept(request: HttpRequest, access: Access) -> None:
    requests.accept_strong_body(access.project)


@button
def keep(request: HttpRequest, access: Access) -> None:
    requests.keep_present_body(access.project)
    messages.success(request, "The present model stays. The Models page can bring in another.")


@button
def switch(request: HttpRequest, access: Access) -> None:
    source = _source(request.POST.get("body", ""), access)
    size = IMAGE_SIZE.clean(request.GET.get("size"))
    requests.switch_body(access.project, source, access.user, size)


@button
def compare(request: HttpRequest, access: Access) -> None:
    ticked, lines = request.POST.getlist("listed"), request.POST.get("others", "").splitlines()
    chosen = [each for each in others_listed(access.project) if each.source in ticked]
    added = [line for line in lines if line.strip()]
    if not 0 < len(chosen) + len(added) <= MOST_CONTENDERS:
        raise Refusal(f"Tick or name between 1 and {MOST_CONTENDERS} models to try.")
    chosen += [Contender(_source(line, access)) for line in added]
    requests.request_comparison(access.project, chosen, access.user)


@button
def cancel_comparison(request: HttpRequest, access: Access) -> None:
    if job := latest_job(TRY_BODIES, access.project):
        cancel(job)


def _source(typed: str, access: Access) -> str:
    source = SOURCE.clean(typed)
    check_source(source, access.user, access.project)
    return source
