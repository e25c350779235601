"""The demo project: on photos where they can be had, and otherwise on digits."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.core import home
from annotator.demo import digits, photos
from annotator.image_imports.starting import start_import
from annotator.projects.creation import create_project
from annotator.projects.models import Project

PHOTOS, DIGITS = "photos", "digits"
LABEL_GOAL = 0.95


def open_demo(user: User, images: str | None = None, *, may_download: bool = False) -> Project:
    """With no choice of `images`, any demo that is there will do."""
    demos = Project.objects.filter(is_demo=True).order_by("-id")
    if project := demos.filter(slug__startswith=f"demo-{images or ''}").first():
        return project
    if images == PHOTOS or (may_download and not images):
        archive = home.create() / "photos.zip"
        if classes := photos.fetch_photos(archive):
            return _create(PHOTOS, user, archive, classes=classes, instructions=photos.INSTRUCTIONS)
        return open_demo(user, DIGITS)
    archive = home.create() / "digits.zip"
    digits.write_digits(archive)
    return _create(
        DIGITS,
        user,
        archive,
        classes=list("0123456789"),
        instructions=digits.INSTRUCTIONS,
        image_size=56,
        flips=False,
    )


@transaction.atomic
def _create(images: str, user: User, archive: Path, **settings: Any) -> Project:
    project = create_project(
        f"Demo: {images}",
        owner=user,
        is_demo=True,
        hourly_rate=15,
        label_goal=LABEL_GOAL,
        target_accuracy=0.97,
        **settings,
    )
    start_import(project, archive, labels="truth", user=user)
    return project
