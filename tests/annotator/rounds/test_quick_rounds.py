from io import StringIO

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotator.core.arrays import DamagedFile
from annotator.core.filestore import listing, put, read
from annotator.images.models import ImageRole
from annotator.images.pixels import model_pixels
from annotator.jobs.status import worker_status
from annotator.knowledge.predictions import load_predictions
from annotator.predictions.classifiers import project_classifier
from annotator.projects.changes import change_settings
from annotator.projects.classes import class_names
from annotator.questions.models import Lane, Reason, Rota
from annotator.rounds import backbones, candidates, pruning
from annotator.rounds.embedding import NO_BODY_NOTICE
from annotator.rounds.features import active_body, load_features
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.rounds.on_demand import train_now
from annotator.rounds.versions import audit_predictions, latest_version, load_model, pin_version
from tests.factories import CLASSES, give_label, give_pair, run_jobs
from training.bodies.loading import WEIGHTS_FILE, load_backbone, save_backbone
from training.embedding import embed


def true_name(image):
    return image.path.split("/")[0]


def import_photos(project, photos):
    call_command("import_images", project.slug, str(photos), stdout=StringIO(), stderr=StringIO())
    return {
        name: list(project.images.filter(path__startswith=name, role="pool")) for name in CLASSES
    }


@pytest.fixture
def pool(project, photos):
    return import_photos(project, photos)


@pytest.fixture
def version(project, owner, pool):
    for name, images in pool.items():
        give_label(owner, images[0], name)
        give_pair(owner, images[0], images[1], True)
    run_jobs()
    return latest_version(project)


def test_questions_are_planned_before_there_is_anything_to_learn(project, pool):
    run_jobs()
    planned = project.questions.filter(lane=Lane.PLANNED).values_list("image_ids", flat=True)
    shown = project.images.filter(pk__in={each for image_ids in planned for each in image_ids})
    assert {image.role for image in shown} == {ImageRole.POOL}
    assert latest_version(project) is None


def test_a_flood_of_answers_makes_one_model_that_labels_every_image(project, version):
    assert (version.number, version.answer_count, version.seconds_spent) == (1, 6, 12)
    predictions, names = load_predictions(version), class_names(project)
    images = project.images.order_by("id")
    assert [names[each] for each in predictions.class_ids] == list(map(true_name, images))
    image_ids, class_ids = audit_predictions(version)
    audit = images.filter(role=ImageRole.AUDIT)
    assert list(image_ids) == [image.pk for image in audit] != []
    assert [names[each] for each in class_ids] == list(map(true_name, audit))


def test_answers_about_held_out_images_never_train(project, owner, pool, version):
    for image in project.images.exclude(role=ImageRole.POOL):
        give_label(owner, image, "plum", reason=Reason.AUDIT)
        give_pair(owner, image, pool["plum"][0], True)
    later = train_now(project)
    assert later.number == 2
    for name, weights in load_model(version).tensors().items():
        np.testing.assert_array_equal(load_model(later).tensors()[name], weights)


def test_validation_questions_stay_among_validation_images(project, version):
    questions = project.questions.filter(lane=Lane.VALIDATION)
    shown = {each for question in questions for each in question.image_ids}
    assert {image.role for image in project.images.filter(pk__in=shown)} == {"validation"}


def test_nothing_new_makes_no_new_version(project, version):
    assert train_now(project) == version


def test_a_failed_round_shows_its_error_and_leaves_the_model(
    project, owner, pool, version, monkeypatch
):
    def fail(*args, **kwargs):
        raise MemoryError("out of memory")

    monkeypatch.setattr(candidates, "fit", fail)
    give_label(owner, pool["lime"][2], "lime")
    run_jobs()
    [failure] = worker_status(project).failures
    assert (failure.kind, failure.error) == (QUICK_ROUND.name, "MemoryError: out of memory")
    assert latest_version(project) == version


def test_without_weights_annotation_goes_on_and_learning_starts_when_they_come(
    project, owner, photos, as_user, tmp_path
):
    change_settings(project, {"body": str(tmp_path)})
    pool = import_photos(project, photos)
    give_label(owner, pool["lime"][0], "lime")
    run_jobs()
    reply = as_user(owner).post("/api/v1/projects/fruit/questions/lease/", {"count": 5}).json()
    assert len(reply["questions"]) == 5
    assert "weights could not be loaded" in reply["notice"]
    with pytest.raises(CommandError, match=tmp_path.name):
        call_command("train", "fruit")

    change_settings(project, {"body": "tiny"})
    run_jobs()
    assert (latest_version(project).answer_count, Rota.objects.get().notice) == (1, "")


def test_a_new_image_size_embeds_again(project, version):
    change_settings(project, {"image_size": 48})
    run_jobs()
    later = latest_version(project)
    assert (later.body.image_size, later.image_count) == (48, 90)


def test_going_back_to_an_image_size_brings_its_body_back(project, version):
    for size in (48, 32):
        change_settings(project, {"image_size": size})
        run_jobs()
    assert (latest_version(project).number, latest_version(project).body) == (3, version.body)


def test_correcting_a_mistyped_body_ends_its_notice_and_its_failure(project, version, tmp_path):
    def trouble_with(body):
        change_settings(project, {"body": body})
        run_jobs()
        return Rota.objects.get(project=project).notice, len(worker_status(project).failures)

    assert trouble_with(str(tmp_path)) == (NO_BODY_NOTICE, 1)
    assert trouble_with(version.body.source) == ("", 0)


def test_a_saved_body_of_another_image_size_is_refused_and_not_kept(project, pool, tmp_path):
    save_backbone(load_backbone("tiny", 48), tmp_path)
    change_settings(project, {"body": str(tmp_path)})
    with pytest.raises(CommandError, match="image size to 48"):
        call_command("train", "fruit")
    assert not active_body(project).folder


def test_damaged_files_are_made_again(project, version):
    shard = active_body(project).shards.first()
    for name in (shard.file, f"{version.folder}/model.safetensors"):
        with default_storage.open(name, "wb") as file:
            file.write(b"rubbish")
    load_features(project.bodies.create(source="other", image_size=1))  # Empties the cache.
    assert load_model(train_now(project)).class_count == 3
    assert len(load_features(active_body(project)).image_ids) == 90


def test_pruning_spares_the_pinned_version_and_all_figures(
    project, owner, pool, version, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(pruning, "NEWEST_KEPT", 1)
    folders = {}
    for image in pool["apple"][2:7]:
        give_label(owner, image, "apple")
        with django_capture_on_commit_callbacks(execute=True):
            newest = train_now(project)
        folders[newest.number] = newest.folder
        if newest.number == 3:
            pin_version(project, newest)
    pruned = project.versions.get(folder="")
    assert pruned.number == 5
    assert not default_storage.exists(folders[5])
    assert len(audit_predictions(pruned)[1]) == len(audit_predictions(version)[1])


def test_a_body_outlives_its_source(project, owner, photos, tmp_path):
    save_backbone(load_backbone("tiny", 32, seed=1), tmp_path)
    change_settings(project, {"body": str(tmp_path)})
    import_photos(project, photos)
    run_jobs()
    save_backbone(load_backbone("tiny", 32, seed=2), tmp_path)
    backbones._load.cache_clear()
    body, image = active_body(project), project.images.first()
    again = embed(backbones.open_backbone(body), model_pixels([image], 32)[1])
    np.testing.assert_allclose(again, load_features(body).of([image.pk]), atol=0.01)


def test_two_workers_that_fetch_a_body_at_once_share_one_copy(project):
    first, second = active_body(project), active_body(project)
    backbones.store_backbone(first, load_backbone("tiny", 32, seed=1))
    backbones.store_backbone(second, load_backbone("tiny", 32, seed=2))
    assert (second.folder, second.checksum) == (first.folder, first.checksum)
    assert listing(first.folder.rpartition("/")[0])[0] == [first.folder]


@pytest.mark.parametrize("lost", [True, False])
def test_a_damaged_body_is_never_used_and_is_replaced(project, version, lost):
    name = f"{version.body.folder}/{WEIGHTS_FILE}"
    changed = read(name)[:-4] + b"\x01\x02\x03\x04"
    default_storage.delete(name) if lost else put(name, changed)
    backbones._load.cache_clear()
    with pytest.raises(DamagedFile, match="unpin"):
        project_classifier(project)
    run_jobs()
    assert latest_version(project).body != version.body
    assert project_classifier(project).classes == sorted(CLASSES)


def test_a_body_that_never_made_a_version_is_pruned(
    project, owner, pool, django_capture_on_commit_callbacks
):
    run_jobs()
    unused = active_body(project)
    change_settings(project, {"image_size": 48})
    give_label(owner, pool["lime"][0], "lime")
    with django_capture_on_commit_callbacks(execute=True):
        train_now(project)
    assert unused.folder
    assert not default_storage.exists(f"{unused.folder}/{WEIGHTS_FILE}")
    assert not unused.shards.exists()
