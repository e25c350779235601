"""Who may do what in a project. Every page, route and image goes through `require`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request

from annotator.core import sql
from annotator.projects.models import Labellers, Project, Role

NO_SUCH_PROJECT = "There is no such project, or you are not one of its members."


@dataclass(frozen=True)
class Access:
    """One person in one project."""

    project: Project
    user: User
    role: Role

    def has(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)

    @property
    def is_owner(self) -> bool:
        return self.has(Role.OWNER)

    @property
    def can_review(self) -> bool:
        return self.has(Role.REVIEWER)

    @property
    def sees_classes(self) -> bool:
        return self.can_review or not self.project.private

    @property
    def gives_labels(self) -> bool:
        open_to_all = self.project.labellers != Labellers.REVIEWERS
        return self.can_review or (self.sees_classes and open_to_all)

    @property
    def gives_audit_labels(self) -> bool:
        open_to_all = self.project.labellers == Labellers.EVERYONE
        return self.can_review or (self.sees_classes and open_to_all)


def role_of(user: User, project: Project) -> Role | None:
    """Administrators own every project, including those made by command."""
    if user.is_superuser:
        return Role.OWNER
    query = "SELECT role FROM projects_membership WHERE project_id = %s AND user_id = %s"
    return next((Role(role) for (role,) in sql.run(query, project.pk, user.pk)), None)


def visible_projects(user: User) -> QuerySet[Project]:
    projects = Project.objects.select_related("tally")
    return projects if user.is_superuser else projects.filter(memberships__user=user)


def require(user: User | AnonymousUser, project: Project, needed: Role) -> Access:
    """Outsiders get 404, as even a project's existence is for its members; members get 403."""
    if not isinstance(user, User) or (role := role_of(user, project)) is None:
        raise Http404(NO_SUCH_PROJECT)
    access = Access(project, user, role)
    if not access.has(needed):
        raise PermissionDenied(f"This needs the {needed} role in the project.")
    return access


def project_at(slug: str) -> Project:
    for project in sql.select(Project, "slug = %s", slug):
        return project
    raise Http404(NO_SUCH_PROJECT)


View = Callable[..., HttpResponseBase]


def project_page(needed: Role) -> Callable[[View], View]:
    """Turns `view(request, access, …)` into a view whose URL has a `slug`."""

    def decorate(view: View) -> View:
        @login_required
        @wraps(view)
        def guarded(request: HttpRequest, slug: str, **parts: Any) -> HttpResponseBase:
            return view(request, require(request.user, project_at(slug), needed), **parts)

        return guarded

    return decorate


def render_page(
    request: HttpRequest, access: Access, template: str, status: int = 200, **context: Any
) -> HttpResponse:
    context |= {"access": access, "project": access.project}
    return render(request, template, context, status=status)


class ProjectAPIView(GenericAPIView):
    """An API route of one project, for owners unless `read_role` or `write_role` says less."""

    read_role = Role.OWNER
    write_role = Role.OWNER
    access: Access

    def find_project(self) -> Project:
        """Override where the URL names something inside the project instead of its slug."""
        return project_at(self.kwargs["slug"])

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        reading = request.method in ("GET", "HEAD", "OPTIONS")
        needed = self.read_role if reading else self.write_role
        self.access = require(request.user, self.find_project(), needed)
