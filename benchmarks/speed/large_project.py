"""A data folder with one large project, on which `samekind start` runs real quick rounds.

The features are made up and already cached, so nothing is embedded. The administrator, "admin",
owns the project and gave its answers.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import django

SLUG = "large"


@dataclass(frozen=True)
class Shape:
    images: int = 100_000
    classes: int = 100
    answers: int = 20_000
    individuals: bool = False
    """Whether the classes are groups that have no names."""


def fill_data_folder(home: Path, shape: Shape) -> dict[int, str]:
    """Build the project, and return each image's true class by its id.

    It works in a process of its own, so the caller needs no Django and keeps none of the memory.
    A quick round is left waiting for the first worker.
    """
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_fill, home, shape).result()


def open_data_folder(home: Path) -> None:
    """Set Django up on this folder's own database and files, whatever the shell has set."""
    for name in list(os.environ):
        if name.startswith(("DATABASE_URL", "REDIS_URL", "SAMEKIND_S3_")):
            del os.environ[name]
    os.environ["SAMEKIND_HOME"] = str(home)
    os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    django.setup()


def _fill(home: Path, shape: Shape) -> dict[int, str]:
    open_data_folder(home)
    from annotator.core.commands import prepare_data_folder
    from benchmarks.speed.made_up import build_project

    prepare_data_folder()
    return build_project(SLUG, shape.images, shape.classes, shape.answers, shape.individuals)
