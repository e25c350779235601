"""The demo project, on the handwritten digits that scikit-learn ships."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from PIL import Image

from annotator.core import home
from annotator.image_imports.starting import start_import
from annotator.projects.creation import create_project
from annotator.projects.models import Project

DIGIT_PIXELS = 128
INSTRUCTIONS = (
    "Two images are the same class when they show the same digit.\n\n"
    "The images and their true classes are the test part of “Optical Recognition of Handwritten "
    "Digits”, by E. Alpaydin and C. Kaynak (UCI Machine Learning Repository)."
)


def open_demo(user: User) -> Project:
    if project := Project.objects.filter(is_demo=True).first():
        return project
    archive = home.create() / "digits.zip"
    _write_digits(archive)
    with transaction.atomic():
        project = create_project(
            "Demo: digits",
            owner=user,
            classes=list("0123456789"),
            is_demo=True,
            instructions=INSTRUCTIONS,
            image_size=56,
            flips=False,
            hourly_rate=15,
            target_accuracy=0.97,
        )
        start_import(project, archive, labels="truth", user=user)
    return project


def _write_digits(archive: Path) -> None:
    from sklearn.datasets import load_digits  # Slow to import, and needed once.

    digits = load_digits()
    with ZipFile(archive, "w") as files:
        for number, (ink, digit) in enumerate(zip(digits.images, digits.target, strict=True)):
            # Dark on white and with a margin, as people expect a digit to look.
            small = Image.fromarray(np.pad(255 - ink * 255 / 16, 1, constant_values=255))
            large = small.resize((DIGIT_PIXELS, DIGIT_PIXELS), Image.Resampling.BICUBIC)
            with files.open(f"{digit}/digit-{number:04}.png", "w") as file:
                large.convert("L").save(file, "PNG", compress_level=1)
