from typing import cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.core.resending import acts_once
from annotator.guide.folder_names import offered_classes
from annotator.guide.forms import NewProjectForm, SetUpForm
from annotator.image_imports.starting import start_import
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.changes import change_settings
from annotator.projects.classes import ensure_classes
from annotator.projects.creation import create_project
from annotator.projects.models import Project, Role


@login_required
@acts_once
def new_project(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = NewProjectForm(request.POST if request.method == "POST" else None, user=user)
    if not form.is_valid():
        return render(request, "guide/new.html", {"form": form})
    source = form.cleaned_data.get("source", "")
    if form.lacks_its_list() and (offered := offered_classes(source)):
        filled = request.POST.dict() | {"classes": "\n".join(offered), "offered_for": source}
        context = {"form": NewProjectForm(filled, user=user), "offered": offered}
        return render(request, "guide/new.html", context)
    with transaction.atomic():
        project = create_project(
            owner=user, classes=form.cleaned_data["classes"], **form.settings()
        )
        if source:
            start_import(project, source, user=user)
    return redirect("reports:dashboard" if source else "image_imports:import", project.slug)


def is_set_up(project: Project) -> bool:
    """Whether anybody has said what the classes are, or how right the labels must be."""
    listed = project.classes.current().filter(proposed=False)
    return project.of_individuals or project.has_goal or listed.exists()


@project_page(Role.OWNER)
def set_up(request: HttpRequest, access: Access) -> HttpResponse:
    """The same questions, for a project that `start` has made."""
    project = access.project
    if is_set_up(project):
        messages.info(request, "This project is set up already. Its settings can change that.")
        return redirect("reports:dashboard", project.slug)
    origin, offered = project.imports.order_by("id").first(), []
    if request.method == "POST":
        form = SetUpForm(request.POST)
    else:
        offered = offered_classes(origin.source, project) if origin else []
        shown = {"name": project.name, "instructions": project.instructions}
        form = SetUpForm(initial=shown | {"classes": "\n".join(offered)})
    if not form.is_valid():
        context = {"form": form, "origin": origin, "offered": offered}
        return render_page(request, access, "guide/set_up.html", 200, **context)
    changes = {k: new for k, new in form.settings().items() if new != getattr(project, k)}
    with transaction.atomic():
        ensure_classes(project, form.cleaned_data["classes"])
        change_settings(project, changes)
    return redirect("reports:dashboard", project.slug)
