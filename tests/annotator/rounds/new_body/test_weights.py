"""Where a pretrained model's weights are kept, and where they go."""

import errno
from zipfile import ZipFile

import pytest
from safetensors import safe_open

from annotator.backups import files
from annotator.core import filestore
from annotator.erasing.pages import erase_project
from annotator.jobs.queueing import cancel
from annotator.projects.creation import create_project
from annotator.rounds.backbones import SHARED_FOLDER
from annotator.rounds.features import active_body
from annotator.rounds.new_body.requests import accept_strong_body
from tests.annotator.rounds.new_body.scenes import body_of, command, last_try
from tests.factories import run_jobs
from training.bodies.loading import WEIGHTS_FILE
from training.bodies.names import READER_FILES
from training.bundle import Classifier


@pytest.mark.django_db(transaction=True)
def test_projects_share_one_copy_which_goes_with_the_last(imported, some_photos, strong, tmp_path):
    other = create_project("Veg")
    command("import_images", other.slug, some_photos / "lime")
    run_jobs()
    ours, theirs = active_body(imported), active_body(other)
    assert ours.source == strong
    assert (ours.folder, ours.reader_folder) == (theirs.folder, theirs.reader_folder)
    weights = [
        f"{ours.folder}/{WEIGHTS_FILE}",
        *(f"{ours.reader_folder}/{n}" for n in READER_FILES),
    ]

    command("backup", tmp_path / "backup.zip")
    with ZipFile(tmp_path / "backup.zip") as backup:
        assert [backup.namelist().count(f"files/{name}") for name in weights] == [1] * 4

    erase_project(imported)
    assert set(weights) <= set(files.walk(SHARED_FOLDER))
    erase_project(other)
    assert not list(files.walk(SHARED_FOLDER))


def test_a_damaged_copy_does_not_fail_every_later_try(taught, strong, midway):
    midway(lambda: cancel(last_try(taught)))
    run_jobs()
    filestore.put(f"{taught.bodies.get(source=strong).folder}/{WEIGHTS_FILE}", b"damaged")
    accept_strong_body(taught)
    run_jobs()
    assert body_of(taught) == strong


def test_a_disk_that_fills_up_keeps_no_half_of_a_model(taught, monkeypatch):
    put, before = filestore.put, set(files.walk(SHARED_FOLDER))

    def fill_up(name, content):
        if name.endswith(WEIGHTS_FILE):
            raise OSError(errno.ENOSPC, "No space left on device")
        put(name, content)

    monkeypatch.setattr(filestore, "put", fill_up)
    run_jobs()
    assert (last_try(taught).state, set(files.walk(SHARED_FOLDER))) == ("failed", before)


def test_a_model_export_holds_no_text_tower(taught, some_photos, strong, tmp_path):
    run_jobs()
    assert active_body(taught).reader_folder
    command("export", "fruit", folder := tmp_path / "model", "--format", "model")
    assert not set(READER_FILES) & {file.name for file in folder.iterdir()}
    with safe_open(folder / WEIGHTS_FILE, "numpy") as weights:
        names = " ".join(weights.keys())
    assert "patch_embedding" in names and "token_embedding" not in names
    assert Classifier.load(folder).predict(some_photos / "plum/plum-000.png").label == "plum"
