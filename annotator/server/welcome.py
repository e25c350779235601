"""What `start` opens: which project, and as whom."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction
from django.urls import reverse

from annotator.accounts.links import sign_in_link
from annotator.accounts.users import create_user, find_user
from annotator.demo.project import open_demo
from annotator.guide.pages import is_set_up
from annotator.image_imports.starting import start_import
from annotator.projects.creation import create_project
from annotator.projects.models import Project


def prepare_welcome(
    folder: Path | None, demo: bool, demo_images: str | None = None, may_download: bool = False
) -> str:
    """Queue any import, and return the path of a link that signs the administrator in."""
    user = first_administrator()
    if folder:
        project = open_folder(folder, user)
        is_begun = is_set_up(project) or project.answers.exists()
        page = reverse("questions:annotate" if is_begun else "guide:set-up", args=[project.slug])
    elif demo or not Project.objects.filter(is_demo=False).exists():
        project = open_demo(user, demo_images, may_download=may_download)
        page = reverse("reports:dashboard", args=[project.slug])
    else:
        page = reverse("projects:list")
    return sign_in_link(user, page)


def first_administrator() -> User:
    if user := User.objects.filter(is_superuser=True, is_active=True).order_by("id").first():
        return user
    names = ("admin" if number == 1 else f"admin{number}" for number in range(1, 100))
    return create_user(next(name for name in names if not find_user(name)), admin=True)


@transaction.atomic
def open_folder(folder: Path, user: User) -> Project:
    """The project that imported this folder before, or else one named after it.

    Another folder of the same name gets a project of its own.
    """
    source = folder.expanduser().resolve()
    name = (source.name.partition(".")[0] if source.is_file() else source.name)[:100] or "Images"
    projects = Project.objects.order_by("id")
    project = (
        projects.filter(imports__source=str(source)).first()
        or projects.filter(name=name, imports=None).first()
        or create_project(name, owner=user)
    )
    start_import(project, source, user=user)
    return project
