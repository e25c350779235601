from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.core.errors import Refusal
from annotator.projects.access import Access, project_page, render_page, visible_projects
from annotator.projects.changes import change_settings
from annotator.projects.forms import SettingsForm
from annotator.projects.models import Role


@login_required
def project_list(request: HttpRequest) -> HttpResponse:
    projects = visible_projects(cast(User, request.user)).order_by("-id")
    return render(request, "projects/list.html", {"projects": projects})


@contextmanager
def _refused_goal_shown(form: BaseForm) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        form.add_error("label_goal", str(refusal))


@project_page(Role.OWNER)
def project_settings(request: HttpRequest, access: Access) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    # A copy, as a form writes even refused values to its instance.
    form = SettingsForm(data, instance=copy(access.project), user=access.user)
    if form.is_valid():
        with _refused_goal_shown(form):
            change_settings(access.project, form.changes())
            messages.success(request, "Settings saved.")
            return redirect("projects:settings", access.project.slug)
    return render_page(request, access, "projects/settings.html", form=form)
