import json
import threading
from io import StringIO
from zipfile import ZipFile

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection

from annotator.backups import files, tables
from annotator.backups.archive import MANIFEST
from annotator.core import backends
from annotator.core.filestore import delete_folder
from annotator.images import storage
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import claim
from annotator.projects.creation import create_project
from annotator.projects.models import Project
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.rounds.versions import is_intact, latest_version
from tests.factories import CLASSES, give_label, give_pair, make_images, run_jobs, write_photos

# Real transactions, as the snapshot and the checks at commit are what is tested.
pytestmark = pytest.mark.django_db(transaction=True)


def command(*arguments):
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


def everything():
    rows = {model: list(model.objects.order_by("pk").values()) for model in tables.backed_up(apps)}
    return rows, {name: storage.read(name) for name in files.walk("projects")}


def wipe():
    tables.empty(apps)
    for name in list(files.walk("projects")):
        default_storage.delete(name)


def rewrite(path, change):
    with ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    change(manifest, members)
    with ZipFile(path, "w") as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "backups" / "monday.zip"


@pytest.fixture
def trained(project, owner, tmp_path):
    command("import_images", "fruit", write_photos(tmp_path / "fruit", per_class=6))
    for name in CLASSES:
        first, second, *_ = project.images.filter(path__startswith=name, role="pool")
        give_label(owner, first, name)
        give_pair(owner, first, second, True)
    run_jobs()
    return project


def test_a_restore_gives_back_every_row_and_file_and_work_goes_on(trained, owner, path):
    before = everything()
    assert "1 project, 18 images, 6 answers" in command("backup", path)
    assert path.stat().st_mode & 0o077 == 0
    wipe()
    command("restore", path)
    assert everything() == before

    give_label(owner, trained.images.filter(role="pool").last(), "lime")
    run_jobs()
    assert latest_version(trained).answer_count == 7


def test_an_answer_given_during_a_backup_is_neither_held_up_nor_half_in_it(
    project, owner, path, monkeypatch
):
    image, other = make_images(project, 2)
    give_label(owner, image, "lime")
    dump = tables.dump

    def answer():
        give_pair(owner, image, other, True)
        connection.close()

    def dump_after_an_answer(model, archive):
        thread = threading.Thread(target=answer)
        thread.start()
        thread.join()
        return dump(model, archive)

    monkeypatch.setattr(tables, "dump", dump_after_an_answer)
    assert "the stored file of photo-0.png is lost" in command("backup", path)
    assert project.answers.count() > 10
    command("restore", path, "--replace")
    restored = Project.objects.get()
    counts = restored.answers.count(), restored.statements.count(), restored.tally.answer_count
    assert counts == (1, 1, 1)


def test_a_version_pruned_during_a_backup_is_trained_again(trained, path):
    delete_folder(latest_version(trained).folder)
    command("backup", path)
    command("restore", path, "--replace")
    run_jobs()
    assert is_intact(latest_version(trained))


def test_a_job_that_was_running_waits_for_a_worker_again(project, path):
    job = claim(enqueue(QUICK_ROUND, project).pk)
    command("backup", path)
    wipe()
    command("restore", path)
    job.refresh_from_db()
    assert (job.state, job.attempts) == ("queued", 0)


def test_data_is_replaced_only_when_told(project, owner, path, as_user):
    command("backup", path)
    later = create_project("Later", owner=owner)
    storage.put(f"projects/{later.pk}/exports/1.zip", b"export")
    signed_in, before = as_user(owner), everything()
    with pytest.raises(CommandError, match=r"projects: 2, users: 1.*--replace"):
        command("restore", path)
    assert everything() == before

    command("restore", path, "--replace")
    assert list(Project.objects.all()) == [project]
    assert list(files.walk("projects")) == []
    assert signed_in.get("/api/v1/projects/").status_code == 401


def test_another_installations_files_are_not_taken_for_an_empty_storage(path):
    command("backup", path)
    storage.put("projects/1/originals/ab/abc", b"pixels")
    with pytest.raises(CommandError, match="storage holds"):
        command("restore", path)


def test_an_older_backup_is_migrated(project, path):
    command("backup", path)
    newest_of_auth = ["auth", "0012_alter_user_first_name_max_length"]
    rewrite(path, lambda manifest, _: manifest["migrations"].remove(newest_of_auth))
    before = everything()
    command("restore", path, "--replace")
    assert everything() == before
    User.objects.create_user("long", first_name="n" * 150)


def flip_a_byte(path):
    path.write_bytes(path.read_bytes().replace(b"pixels", b"pixelz"))


def changing(change):
    return lambda path: rewrite(path, change)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (changing(lambda manifest, _: manifest.update(format_version=2, new=1)), "newer SameKind"),
        (changing(lambda manifest, _: manifest["migrations"].append(["jobs", "x"])), "newer"),
        (changing(lambda _, members: members.update({"files/projects/../x": ""})), "outside"),
        (changing(lambda _, members: members.pop("tables/jobs.job.jsonl")), "do not fit"),
        (flip_a_byte, "is damaged, in files/projects"),
        (lambda path: path.write_bytes(path.read_bytes()[:-50]), "only part of one"),
        (lambda path: path.unlink(), "no file at"),
    ],
)
def test_a_backup_that_cannot_be_used_changes_nothing(project, owner, path, spoil, message):
    storage.put(f"projects/{project.pk}/exports/1.zip", b"pixels")
    command("backup", path)
    create_project("Later", owner=owner)
    before = everything()
    spoil(path)
    with pytest.raises(CommandError, match=message):
        command("restore", path, "--replace")
    assert everything() == before


def test_a_backup_is_not_written_among_the_files_that_it_copies(project, monkeypatch, settings):
    settings.STORAGES = settings.STORAGES | {"default": backends.file_storage({})}
    monkeypatch.setattr(files, "pack", lambda *given: pytest.fail("It began to copy."))
    inside = default_storage.path(f"projects/{project.pk}/backup.zip")
    with pytest.raises(CommandError, match="among the files"):
        command("backup", inside)


def test_a_backup_replaces_only_a_backup_and_only_once_it_is_whole(project, path, monkeypatch):
    command("backup", path)
    whole = path.read_bytes()

    def fill_the_disk(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(tables, "dump", fill_the_disk)
    with pytest.raises(CommandError, match="disk is full"):
        command("backup", path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [whole]
    path.write_text("my thesis")
    with pytest.raises(CommandError, match="not a backup"):
        command("backup", path)
