"""Images that stay in their folder."""

import json
import os
import shutil
from datetime import timedelta
from random import Random
from zipfile import ZipFile

import pytest
from django.core.management import CommandError
from django.utils import timezone

from annotator.asking.leases import LACKS_FILES, lease
from annotator.backups.files import walk
from annotator.core import home
from annotator.erasing.images import erase_images
from annotator.erasing.pages import erase_project
from annotator.image_imports import job
from annotator.image_imports.job_kinds import CHECK, IMPORT
from annotator.images import cache, storage
from annotator.images.models import ImageRole, ImageSource
from annotator.images.renditions import rendition_of
from annotator.jobs.recovery import swept
from annotator.projects.access import Access
from annotator.projects.models import Role
from annotator.questions.models import Lane, QuestionState, Reason
from annotator.questions.queue import Draft, add_questions
from annotator.rounds.features import active_body, load_features
from benchmarks.product import wait_for
from tests.capped import capped
from tests.factories import give_label, run_jobs, write_photos
from training.imaging import sources

pytestmark = pytest.mark.django_db
API = "/api/v1/projects/fruit"


def contents(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


def faults(project):
    return dict(project.images.exclude(fault="").values_list("path", "fault"))


def asked_about(project, owner):
    questions = lease(Access(project, owner, Role.OWNER), 200, Random(0)).questions
    return {image_id for question in questions for image_id in question.image_ids}


def sweep(minutes_later=0):
    earlier = timezone.now() - timedelta(minutes=minutes_later)
    ImageSource.objects.exclude(checked_at=None).update(checked_at=earlier)
    swept.send(None, queues=["files"])
    run_jobs(CHECK, IMPORT)


def test_everything_works_without_a_copy_and_the_source_is_never_changed(
    project, owner, command, as_user, tmp_path
):
    source = write_photos(tmp_path / "nas", per_class=4)
    before = contents(source)
    said = command("import_images", "fruit", source, "--in-place", "--labels", "folders")
    assert "12 images in place." in said
    command("train", "fruit")
    assert len(load_features(active_body(project)).image_ids) == 12
    image = project.images.get(path="lime/lime-000.png")
    for rendition in ("thumbnail", "screen", "full", "model", "context"):
        assert as_user(owner).get(f"/images/{image.pk}/{rendition}").status_code == 200
    assert not [name for name in walk("projects") if "originals" in name]

    command("export", "fruit", tmp_path / "out", "--format", "folders")
    assert (tmp_path / "out" / image.path).read_bytes() == (source / image.path).read_bytes()
    erase_images(Access(project, owner, Role.OWNER), project.images.filter(pk=image.pk))
    assert "0 images added" in command("import_images", "fruit", source, "--in-place")
    erase_project(project)
    assert contents(source) == before


@pytest.mark.django_db(transaction=True)
def test_a_backup_says_what_it_does_not_hold(project, command, folder, tmp_path, picture):
    source, backup = folder({"a.png": 1, "b.png": 2}), tmp_path / "backup.zip"
    command("import_images", "fruit", source, "--in-place")
    command("import_images", "fruit", folder({"copied.png": 3}, "other"))
    lacking = f"does not hold the files of 2 images kept in place in {source}."

    assert lacking in command("backup", backup)
    with ZipFile(backup) as archive:
        assert sum("originals" in name for name in archive.namelist()) == 1
        assert json.loads(archive.read("samekind-backup.json"))["not_held"] == {str(source): 2}
    assert lacking in command("restore", backup, "--replace")
    assert storage.read_original(project.images.get(path="a.png")) == picture(1)


def test_missing_and_changed_files_leave_the_questions_and_come_back(
    project, owner, command, folder, picture, tmp_path, as_user
):
    source = folder({f"{number}.png": number for number in range(5)})
    command("import_images", "fruit", source, "--in-place")
    project.images.update(role=ImageRole.POOL)
    gone, changed, sound = (project.images.get(path=f"{n}.png") for n in range(3))
    give_label(owner, gone, "lime")
    add_questions(
        project, Lane.REQUESTED, [Draft("pair", [changed.pk, sound.pk], Reason.REQUESTED)]
    )
    (source / "0.png").unlink()
    folder({"1.png": 11})

    # An annotator comes across one, and the check that follows finds the other.
    assert as_user(owner).get(f"/images/{changed.pk}/screen").status_code == 404
    assert faults(project) == {"1.png": "changed"}
    sweep()
    assert faults(project) == {"0.png": "missing", "1.png": "changed"}
    assert command("sources", "fruit").splitlines()[:2] == ["Missing: 0.png", "Changed: 1.png"]
    page = as_user(owner).get("/projects/fruit/import/").content.decode()
    assert "5 images in place, 1 missing, 1 changed." in page
    assert (asked := asked_about(project, owner)) and not asked & {gone.pk, changed.pk}
    run_jobs()
    command("export", "fruit", tmp_path / "labels", "--format", "labels")
    assert "0.png,lime,answered" in (tmp_path / "labels/labels.csv").read_text()
    with pytest.raises(CommandError, match=r"0\.png cannot be exported\. Its file is missing"):
        command("export", "fruit", tmp_path / "copies", "--format", "folders")

    folder({"0.png": 0, "1.png": 1})
    assert "5 images in place." in command("sources", "fruit")
    assert project.questions.get(lane=Lane.REQUESTED).state == QuestionState.WAITING
    run_jobs()
    assert len(load_features(active_body(project)).image_ids) == 5


def test_a_renamed_file_or_a_copy_takes_over(project, command, folder, picture):
    source = folder({"a.png": 1, "b.png": 2, "copy of b.png": 2})
    command("import_images", "fruit", source, "--in-place")
    twice = project.images.exclude(path="a.png").get()
    (source / twice.file_path).unlink()
    (source / "a.png").rename(source / "renamed.png")

    assert "0 images added" in command("import_images", "fruit", source, "--in-place")
    assert faults(project) == {}
    assert set(map(storage.read_original, project.images.all())) == {picture(1), picture(2)}


def test_a_share_that_is_not_mounted_loses_nothing(project, owner, command, folder, tmp_path):
    source = folder({f"{number}.png": number for number in range(4)})
    command("import_images", "fruit", source, "--in-place")
    source.rename(tmp_path / "away")
    source.mkdir()

    run_jobs()
    assert set(faults(project).values()) == {"unreachable"}
    assert project.sources.get().trouble == f"There is nothing in {source}."
    leased = lease(Access(project, owner, Role.OWNER), 5, Random(0))
    assert (leased.questions, leased.notice) == ([], LACKS_FILES)
    with pytest.raises(CommandError, match="cannot be reached"):
        command("train", "fruit", "--deep")

    source.rmdir()
    (tmp_path / "away").rename(source)
    sweep(minutes_later=2)
    run_jobs()
    assert (faults(project), project.sources.get().trouble) == ({}, "")
    assert len(load_features(active_body(project)).image_ids) == 4


def test_a_share_that_goes_during_the_import_stops_it(project, run_import, folder, monkeypatch):
    source, save = folder({f"{number}.png": number for number in range(12)}), job.save_batch
    monkeypatch.setattr(job, "save_batch", lambda *batch: (save(*batch), shutil.rmtree(source)))
    ended = run_import(source, in_place=True)
    assert ended.state == "failed" and f"cannot read {source}" in ended.error
    assert project.images.count() == job.FIRST_BATCH
    assert not project.imports.get().notes.exists()


@pytest.mark.parametrize("by", ["command", "import"])
def test_a_moved_source_is_pointed_to_again(project, command, folder, tmp_path, picture, by):
    source = folder({"a.png": 1, "sub/b.png": 2})
    command("import_images", "fruit", source, "--in-place")
    moved = shutil.copytree(source, tmp_path / "moved")
    shutil.rmtree(source)

    if by == "command":
        with pytest.raises(CommandError, match="--moved-to"):
            command("sources", "fruit")
        with pytest.raises(CommandError, match="does not hold this source's files"):
            command("sources", "fruit", "--moved-to", folder({"a.png": 7}, "wrong"))
        command("sources", "fruit", source, "--moved-to", moved)
    else:
        command("import_images", "fruit", moved, "--in-place")
    assert (project.sources.get().location, faults(project)) == (str(moved), {})
    assert storage.read_original(project.images.get(path="sub/b.png")) == picture(2)


def test_importing_with_copies_frees_the_images_from_their_source(
    project, command, folder, picture
):
    source = folder({"a.png": 1})
    command("import_images", "fruit", source, "--in-place")
    command("import_images", "fruit", source)
    shutil.rmtree(source)
    assert storage.read_original(project.images.get()) == picture(1)
    assert not project.sources.exists()


def test_a_watched_source_brings_in_new_files_and_reads_no_others(
    project, command, folder, picture, monkeypatch
):
    source = folder({})
    options = "--in-place", "--watch", "--labels", "folders", "--class-level", "1"
    assert "Watched every 5 minutes" in command("import_images", "fruit", source, *options)
    folder({"lime/1.png": 1, "plum/2.png": picture(2)[:40]})
    sweep(minutes_later=4)
    assert not project.images.exists()
    sweep(minutes_later=6)
    assert project.images.get().named_class.name == "lime"

    read, real = [], sources._read
    monkeypatch.setattr(sources, "_read", lambda path: read.append(path) or real(path))
    sweep(minutes_later=6)
    assert (read, project.jobs.filter(kind=IMPORT.name).count()) == ([], 2)
    folder({"plum/2.png": 2})  # Its copying has ended.
    sweep(minutes_later=6)
    assert read == [str(source / "plum/2.png")]
    assert project.images.get(path="plum/2.png").named_class.name == "plum"
    assert not project.imports.get().notes.filter(image=None).exists()

    command("sources", "fruit", "--watch", "0")
    folder({"lime/3.png": 3})
    sweep(minutes_later=60)
    assert project.images.count() == 2


def test_the_cache_keeps_to_its_limit(project, run_import, folder, picture, monkeypatch):
    photos = {f"{number}.jpg": picture(number, "JPEG", (300, 300)) for number in range(6)}
    run_import(folder(photos), in_place=True)
    first, *others = project.images.all()
    size = len(made := rendition_of(first, "screen"))
    monkeypatch.setenv("SAMEKIND_CACHE_MB", str(3.6 * size / 1e6))
    for image in others:
        rendition_of(image, "screen")
        wait_for(lambda: not cache._trimming.locked())
    assert [round(entry[2] / size) for entry in cache.entries()] == [1, 1, 1]
    assert rendition_of(first, "screen") == made
    wait_for(lambda: not cache._trimming.locked())
    for image in project.images.all():
        storage.delete_files(image)
    assert not list(cache.entries())


def test_a_name_that_is_not_utf8_is_listed(project, command, folder, picture):
    source = folder({"größe.png": 1})
    try:
        (source / os.fsdecode(b"caf\xe9.png")).write_bytes(picture(2))
    except OSError:
        pytest.skip("this file system takes only UTF-8")
    assert "café.png: Its name is not UTF-8" in command(
        "import_images", "fruit", source, "--in-place"
    )
    assert storage.read_original(project.images.get()) == picture(1)


def test_what_cannot_stay_in_place_is_refused(project, command, folder):
    source = folder({"a.png": 1})
    for arguments, reason in {
        (source / "a.png", "--in-place"): "Only a folder or a bucket",
        (home.create(), "--in-place"): "among SameKind's own files",
        (source, "--watch"): "stay in place can be watched",
        ("smb://nas/photos",): "Mount a network share",
        (source, "--min-confidence", "0.5"): "only to a file of boxes",
    }.items():
        with pytest.raises(CommandError, match=reason):
            command("import_images", "fruit", *arguments)


def test_only_an_administrator_names_a_place(project, owner, admin, as_user, folder, tmp_path):
    source, as_owner, as_admin = folder({"a.png": 1}), as_user(owner), as_user(admin)
    asked = {"path": str(source), "in_place": True}
    assert as_owner.post(f"{API}/image-imports/", asked, "json").status_code == 403
    assert as_owner.post(f"{API}/image-imports/", {"in_place": True}, "json").status_code == 400
    made = as_admin.post(f"{API}/image-imports/", asked, "json").json()
    as_admin.post(f"{API}/image-imports/{made['id']}/start/")
    run_jobs(IMPORT)
    (listed,) = as_owner.get(f"{API}/image-sources/").json()["results"]
    assert (listed["path"], listed["images"], listed["missing"]) == (str(source), 1, 0)

    route, moved = f"{API}/image-sources/{listed['id']}/", source.rename(tmp_path / "moved")
    changes = {"path": str(moved), "watch_minutes": 2}
    assert as_owner.patch(route, changes, "json").status_code == 403
    assert as_owner.post(f"{route}check/").status_code == 202
    run_jobs(CHECK)
    assert as_owner.get(f"{API}/images/").json()["results"][0]["fault"] == "unreachable"
    assert changes.items() <= as_admin.patch(route, changes, "json").json().items()
    run_jobs(CHECK)
    assert faults(project) == {}


def test_the_data_folder_is_known_behind_a_link(project, command, folder, tmp_path, monkeypatch):
    source = folder({"a.png": 1, "data/b.png": 2})
    (link := tmp_path / "link").symlink_to(source / "data")
    monkeypatch.setattr(home, "location", lambda: link)
    with pytest.raises(CommandError, match="among SameKind's own files"):
        command("import_images", "fruit", source / "data", "--in-place")


def test_a_file_that_has_grown_vast_is_not_read(project, command, folder):
    source = folder({"a.png": 1})
    command("import_images", "fruit", source, "--in-place")
    os.truncate(source / "a.png", 3 * 10**9)
    with capped(), pytest.raises(storage.FaultyFile):
        storage.read_file(project.images.get())
