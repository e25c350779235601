"""Making projects, and finding one from what a user typed."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from django.conf import settings as configured
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import slugify

from annotator.core.errors import Refusal
from annotator.projects.changes import BODY_SETTINGS, check_goal
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Membership, Project, Purpose, QuestionKind, Role, Tally
from training.bodies.names import usual_size


def free_slug(name: str) -> str:
    stem = slugify(name)[:54].strip("-_") or "project"
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(slug for slug in candidates if not Project.objects.filter(slug=slug).exists())


@transaction.atomic
def create_project(
    name: str,
    *,
    slug: str = "",
    owner: User | None = None,
    classes: Sequence[str] = (),
    **settings: Any,
) -> Project:
    """A project with a class list takes no new classes from annotators, unless it says so."""
    check_goal(settings.get("purpose"), settings.get("label_goal"))
    settings.setdefault("allow_new_classes", not classes)
    if settings.get("purpose") == Purpose.INDIVIDUALS:
        settings.setdefault("question_kinds", [QuestionKind.PAIR.value])
    if settings.keys() & BODY_SETTINGS:
        settings.setdefault("automatic_body", False)
    settings.setdefault("automatic_body", configured.SAMEKIND_AUTOMATIC_BODY)
    settings.setdefault("image_size", usual_size(settings.get("body", configured.SAMEKIND_BODY)))
    project = Project.objects.create(name=name, slug=slug or free_slug(name), **settings)
    Tally.objects.create(project=project)
    if owner:
        Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    ensure_classes(project, classes)
    return project


def find_project(slug_or_name: str) -> Project | None:
    projects = Project.objects.order_by("id")
    return (
        projects.filter(slug=slug_or_name).first()
        or projects.filter(name=slug_or_name).first()
        or projects.filter(slug__iexact=slug_or_name).first()
    )


def existing_project(slug_or_name: str) -> Project:
    if project := find_project(slug_or_name):
        return project
    slugs = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
    hint = f"The projects are: {slugs}." if slugs else "There are none yet."
    raise Refusal(f"There is no project '{slug_or_name}'. {hint}")


@transaction.atomic
def find_or_create_project(slug_or_name: str, **settings: Any) -> Project:
    name = slug_or_name.strip()
    if not 0 < len(name) <= 100:
        raise Refusal("A project's name needs 1 to 100 characters.")
    return find_project(name) or create_project(name, **settings)
