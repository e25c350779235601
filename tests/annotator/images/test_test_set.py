"""Test images are scored, and are otherwise in nothing."""

import io
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from annotator.backups.saving import back_up
from annotator.core.arrays import read_arrays
from annotator.erasing.images import erase_images
from annotator.images.models import Image, images_for_test
from annotator.images.storage import original_name
from annotator.knowledge.labels import load_labelling
from annotator.projects.access import Access
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Tally
from annotator.projects.revisions import raise_revision
from annotator.questions.decisions import merge_classes, remove_class, rename_class
from annotator.reports.outside import load_outside_set
from annotator.rounds.features import active_body, load_features
from annotator.rounds.models import FeaturesForTest
from tests.factories import run_jobs, write_photos

API = "/api/v1/projects/fruit"


@pytest.fixture
def small(tmp_path):
    return write_photos(tmp_path / "train", per_class=8)


@pytest.fixture
def outside(tmp_path):
    """Twelve photos, of which one lime is filed as an apple."""
    folder = write_photos(tmp_path / "test", per_class=4, seed=7)
    (folder / "lime/lime-000.png").rename(folder / "apple/lime.png")
    return folder


@pytest.fixture
def access(project, owner):
    return Access(project, owner, "owner")


def classes_of(project):
    found = load_outside_set(project)
    return sorted(found.names[number] for number in found.sample.actual), found.lacking_names


def test_every_version_is_scored_and_nothing_else_sees_them(
    project, access, annotator, run_import, small, outside, as_user
):
    client = as_user(access.user)
    run_import(small, "folders")
    run_jobs()
    assert client.get(f"{API}/models/").data["results"][0]["test_accuracy"] is None
    before = Tally.objects.values().get(project=project), project.versions.count()

    assert run_import(outside, "test").result["added"] == 12
    run_jobs()
    assert (Tally.objects.values().get(project=project), project.versions.count()) == before
    raise_revision(project)
    run_jobs()
    versions = client.get(f"{API}/models/").data["results"]
    assert len(versions) == before[1] + 1
    for version in (*versions, *client.get(f"{API}/curve/").data["points"]):
        assert (version["test_accuracy"], version["test_count"]) == (pytest.approx(11 / 12), 12)
        assert version["test_accuracy_low"] == pytest.approx(0.6152, abs=1e-4)
    assert "92% (62 to 99.8%) on the test images" in client.get(f"{API}/report/").data["sentence"]
    assert "taken for lime" in client.get("/projects/fruit/models/test-images/").text

    apart = set(images_for_test(project).values_list("id", flat=True))
    assert apart.isdisjoint(load_features(active_body(project)).image_ids.tolist())
    assert apart.isdisjoint(load_labelling(project).image_ids.tolist())
    assert len(client.get(f"{API}/images/").data["results"]) == 24
    url = f"/images/{min(apart)}/thumbnail"
    assert (client.get(url).status_code, as_user(annotator).get(url).status_code) == (200, 404)


def test_the_commands_score_a_set_that_came_first(db, small, outside, tmp_path):
    out = io.StringIO()
    call_command("import_images", "shop", outside, "--labels", "test", stdout=out)
    call_command("import_images", "shop", small, "--labels", "folders", stdout=out)
    call_command("train", "shop", stdout=out)
    assert "shop: 12 test images added." in out.getvalue()
    assert "Accuracy is 92% (62 to 99.8%) on 12 test images." in out.getvalue()
    call_command("export", "shop", tmp_path / "out", "--format", "labels", stdout=out)
    assert len((tmp_path / "out/labels.csv").read_text().splitlines()) == 1 + 24


@pytest.mark.parametrize(("first", "second"), [("test", "folders"), ("folders", "test")])
def test_a_copy_stays_where_it_first_came(project, run_import, folder, first, second):
    run_import(folder({"apple/a.png": 1, "lime/b.png": 2}), first)
    job = run_import(folder({"apple/copy.png": 1, "lime/c.png": 3}, "more"), second)
    assert (job.result["added"], job.result["skipped"]) == (1, 1)
    kept = Image.with_test_set.get(path="apple/a.png")
    assert (kept.role == "test", kept.paths.count()) == (first == "test", 1)
    refused = run_import(folder({"apple/x.png": 1, "lime/y.png": 2}, "copies"), second)
    assert "No image could be imported from copies" in refused.error


def test_classes_follow_the_project_and_add_nothing_to_it(project, access, run_import, folder):
    files = {"Apple/1.png": 1, "lime/2.png": 2, "plum/3.png": 3, "kiwi/4.png": 4, "loose.png": 5}
    assert run_import(folder(files), "test").result["skipped"] == 1
    assert classes_of(project) == (["apple", "kiwi", "lime", "plum"], ["kiwi"])
    assert project.classes.count() == 3

    named = ensure_classes(project, ["apple", "lime", "plum", "Kiwi"])
    rename_class(access, named["Kiwi"], "gooseberry")
    merge_classes(access, named["lime"], named["apple"])
    remove_class(access, named["plum"])
    assert classes_of(project) == (["apple", "apple", "gooseberry"], [])

    assert run_import(folder(files), "test").result["added"] == 0
    run_import(folder({"kiwi/moved.png": 1, "apple/2.png": 2}, "corrected"), "test")
    assert classes_of(project) == (["apple", "gooseberry", "gooseberry"], [])


def test_a_shared_subject_is_warned_of_and_erased_on_both_sides(
    project, owner, run_import, folder, browse
):
    run_import(folder({"apple/ann/1.png": 1, "lime/bo/2.png": 2}), "test", subject_level=-1)
    run_import(folder({"ann/3.png": 3, "cy/4.png": 4}, "own"), subject_level=-1)
    assert not project.images.filter(role="test") and project.images.count() == 2
    client = browse(owner)
    assert "1 of the test images share a subject" in client.get("/projects/fruit/import/").text
    client.post("/projects/fruit/settings/erase/subject/?subject=ann")
    assert set(Image.with_test_set.values_list("subject", flat=True)) == {"bo", "cy"}
    assert Tally.objects.get(project=project).image_count == 1


@pytest.mark.django_db(transaction=True)
def test_backing_up_erasing_and_removing(
    project, access, run_import, small, outside, browse, tmp_path, monkeypatch
):
    monkeypatch.setattr("annotator.jobs.queueing.wake", lambda job: True)
    run_import(small, "folders")
    run_import(outside, "test")
    run_jobs()
    misfiled = images_for_test(project).filter(path="apple/lime.png")
    original, image_id = original_name(project.pk, misfiled.get().sha256), misfiled.get().pk
    back_up(tmp_path / "backup.zip")
    packed = "\n".join(zipfile.ZipFile(tmp_path / "backup.zip").namelist())
    assert original in packed and FeaturesForTest.objects.get().file in packed

    erase_images(access, misfiled)
    run_jobs()
    assert not default_storage.exists(original)
    shard = FeaturesForTest.objects.get().file
    assert image_id not in read_arrays(shard)["image_ids"]
    score = load_outside_set(project).score_of(project.versions.earliest("number"))
    assert (score.accuracy.value, score.count) == (1, 11)

    browse(access.user).post("/projects/fruit/settings/erase/test-images/")
    assert not images_for_test(project) and not default_storage.exists(shard)
    assert run_import(outside).result["added"] == 11
