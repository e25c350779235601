"""A small project, made to go the way of a large one: a stored index, and rounds that go on."""

import numpy as np
import pytest
from django.core.files.storage import default_storage

from annotator.backups.files import walk
from annotator.core.arrays import read_arrays
from annotator.core.filestore import put, read
from annotator.erasing.images import erase_images
from annotator.erasing.job_kinds import SCRUB
from annotator.images.models import ImageRole
from annotator.knowledge import ledger
from annotator.knowledge.predictions import load_predictions
from annotator.projects.access import Access
from annotator.projects.models import Role
from annotator.projects.revisions import raise_revision
from annotator.questions.decisions import set_images_excluded
from annotator.questions.recording import retract
from annotator.rounds import features, index_files, listing, memories, pools, publishing
from annotator.rounds.candidates import train_candidate
from annotator.rounds.features import active_body, add_features
from annotator.rounds.pruning import delete_body_files
from tests.blobs import blobs
from tests.factories import CLASSES, give_label, give_pair, make_images, run_jobs
from training.learning import State, index, quick_round

FEATURES, TRUTH = blobs(140, len(CLASSES))
HELD_OUT, POOL = 12, 120


def restart():
    for kept in (pools._kept, memories._kept, listing._kept, ledger._kept, features._last_loaded):
        kept.clear()


@pytest.fixture(autouse=True)
def _as_if_large(monkeypatch):
    for module, name, value in [
        *((index, "MOST_EXACT", 10), (quick_round, "SMALL_POOL", 0)),
        *((ledger, "WORTH_KEEPING", 3), (listing, "WORTH_KEEPING", 0)),
        *((features, "MOST_BYTES_HELD", 0), (index_files, "ROWS_A_FILE", 50)),
        (publishing, "MOST_PRODUCTS", 300),
    ]:
        monkeypatch.setattr(module, name, value)
    yield
    restart()


def embed(project, start, stop, role=ImageRole.POOL):
    images = make_images(project, stop - start, role)
    add_features(active_body(project), [image.pk for image in images], FEATURES[start:stop])
    raise_revision(project, image_count=len(images))
    return images


@pytest.fixture
def images(project, owner):
    made = embed(project, 0, POOL) + embed(project, POOL, POOL + HELD_OUT, ImageRole.AUDIT)
    for row, name in enumerate(CLASSES):
        give_label(owner, made[row], name)
    for row in range(len(CLASSES), 60):
        give_pair(owner, made[row], made[TRUTH[row]], True)
    return made


def train(project):
    return train_candidate(project, active_body(project))


def stored(project):
    return sorted(walk(active_body(project).index_folder))


def assert_right(candidate, images):
    rows = candidate.training_set.row_of.many(image.pk for image in images)
    assert np.array_equal(candidate.fit.label[rows[rows >= 0]], TRUTH[: len(images)][rows >= 0])


def test_a_restarted_worker_goes_on_from_the_stored_index(project, owner, images):
    first = train(project)
    publishing.publish(first)
    restart()
    give_pair(owner, images[70], images[TRUTH[70]], True)
    later = train(project)
    assert (first.fit.from_nothing, later.fit.from_nothing) == (True, False)
    assert later.kept.lineage == first.kept.lineage
    assert np.array_equal(later.fit.pool.neighbours, first.fit.pool.neighbours)
    assert later.fit.state[70] == State.INFERRED
    predictions = load_predictions(publishing.publish(later))
    guesses = predictions.class_ids[predictions.rows(image.pk for image in images)]
    assert np.array_equal(guesses, np.array(later.training_set.class_ids)[TRUTH[: len(images)]])


@pytest.mark.parametrize("count", [1, 5])
def test_new_and_undone_answers_are_read(project, owner, images, count):
    train(project)
    answers = [give_pair(owner, images[70 + n], images[TRUTH[70 + n]], True) for n in range(count)]
    assert train(project).fit.state[70 : 70 + count].all()
    retract(answers[0])
    assert train(project).fit.state[70] == State.PREDICTED


def test_the_index_grows_with_an_import_and_follows_exclusions(project, owner, images):
    first, access = train(project), Access(project, owner, Role.OWNER)
    images += embed(project, len(images), len(FEATURES))
    set_images_excluded(access, [images[80].pk], True)
    later = train(project)
    assert (later.kept.lineage, later.fit.from_nothing) == (first.kept.lineage, False)
    assert len(later.fit.pool) == len(FEATURES) - HELD_OUT - 1
    assert_right(later, images)
    set_images_excluded(access, [images[80].pk], False)
    restart()
    again = train(project)
    assert (again.kept.lineage, again.training_set.image_ids[-1]) == (
        first.kept.lineage,
        images[80].pk,
    )
    assert_right(again, images)


@pytest.mark.parametrize("victim", ["pool", "index", "points-50"])
def test_a_copy_that_a_crash_cut_short_is_made_again(project, images, victim):
    first = train(project)
    name = f"{first.kept.folder}/{victim}.safetensors"
    put(name, read(name)[:100])
    restart()
    assert_right(train(project), images)
    assert not default_storage.exists(name)
    assert len([each for each in stored(project) if each.endswith(index_files.HEADER)]) == 1


def test_a_full_disk_costs_only_the_stored_copy(project, images, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    for module in (index_files, memories):
        monkeypatch.setattr(module, "write_arrays", refuse)
    assert_right(train(project), images)
    assert stored(project) == []


def test_an_erased_image_leaves_nothing_in_the_index(project, owner, images):
    access, doomed = Access(project, owner, Role.OWNER), images[80]
    first = train(project)
    set_images_excluded(access, [doomed.pk], True)  # Its vector stays in the index till now.
    train(project)
    erase_images(access, project.images.filter(pk=doomed.pk))
    run_jobs(SCRUB)
    assert stored(project) == []
    later = train(project)
    assert later.kept.lineage != first.kept.lineage
    assert len(later.fit.pool.index) == POOL - 1
    arrays = [array for name in stored(project) for array in read_arrays(name).values()]
    assert arrays
    assert not any(doomed.pk in array for array in arrays if array.dtype == np.int64)


def test_the_index_goes_with_its_body(project, images, django_capture_on_commit_callbacks):
    train(project)
    assert stored(project)
    with django_capture_on_commit_callbacks(execute=True):
        delete_body_files(active_body(project))
    assert stored(project) == []
