import csv
import io
import itertools

import pytest
from django.core.management import call_command

from annotator.image_imports.starting import start_import
from annotator.jobs.running import run_job
from tests.factories import write_photos


@pytest.fixture(autouse=True)
def _already_migrated(monkeypatch):
    monkeypatch.setattr("annotator.core.commands.prepare_data_folder", lambda: None)


@pytest.fixture(scope="session")
def few_photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("few"), per_class=6)


def import_folder(project, folder):
    """The project's images, by path."""
    run_job(start_import(project, folder, wake_worker=False).pk)
    return list(project.images.order_by("path"))


@pytest.fixture
def images(project, few_photos):
    """Six apples, six limes and six plums, with pixels."""
    return import_folder(project, few_photos)


def run(*arguments):
    """A command's stdout and stderr."""
    out, err = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def read_csv(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def export(project, tmp_path):
    """`export(*options)` runs the command, and returns its folder."""
    numbers = itertools.count()

    def make(*options, of=project):
        folder = tmp_path / f"out-{next(numbers)}"
        run("export", of.slug, folder, *options)
        return folder

    return make
