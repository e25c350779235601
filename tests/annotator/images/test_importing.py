import hashlib
import shutil
from collections import Counter

import pytest
from django.core.files.storage import default_storage
from PIL import Image as Picture

from annotator.core.errors import Refusal
from annotator.image_imports import examining, job
from annotator.image_imports.starting import begin, start_import
from annotator.images import storage
from annotator.images.bulk import all_paths
from annotator.images.models import FileNote, import_is_running
from annotator.jobs.queueing import cancel
from annotator.jobs.running import run_job
from annotator.knowledge.statements import in_force
from annotator.projects.access import require
from annotator.projects.models import Role, Tally
from annotator.questions.decisions import merge_classes, remove_class, rename_class
from training.imaging import SourceFile

TWENTY = {f"{n}.png": n for n in range(20)}


def notes(ended):
    return dict(FileNote.objects.filter(origin__job=ended).values_list("path", "text"))


def labels(project):
    names = dict(project.classes.values_list("id", "name"))
    said = in_force(project).values_list("image__path", "class_ids")
    return sorted((path, names[class_id]) for path, (class_id,) in said)


@pytest.fixture
def reads(monkeypatch):
    paths, read = [], SourceFile.read
    monkeypatch.setattr(SourceFile, "read", lambda file: paths.append(file.path) or read(file))
    return paths


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_images_come_in_untouched_whatever_their_names(
    project, folder, picture, run_import, packing
):
    files = {
        "a/IMG.JPG": picture(1, "JPEG"),
        "b/IMG.JPG": picture(2, "PNG"),
        "café/猫.txt": picture(3, "WEBP"),
        "plain": picture(4, "BMP"),
    }
    source = folder(files | {"__MACOSX/a/._IMG.JPG": b"litter"})

    ended = run_import(shutil.make_archive(source, packing, source) if packing else source)

    assert ended.result == {"files": 4, "added": 4, "known": 0, "skipped": 0, "warnings": 0}
    assert {image.path: storage.read_original(image) for image in project.images.all()} == files
    for image in project.images.all():
        assert image.sha256 == hashlib.sha256(files[image.path]).hexdigest()
        assert (image.width, image.height) == (8, 6)
    assert Tally.objects.get().image_count == 4
    assert labels(project) == []


def test_unreadable_files_are_listed_and_the_rest_come_in(project, folder, picture, run_import):
    pages = picture(1, "TIFF", save_all=True, append_images=[Picture.new("RGB", (8, 6))])
    cut = picture(2, "JPEG", size=(64, 64))[:1200]
    files = {"pages.tif": pages, "cut.jpg": cut, "clip.mov": b"?", "scan": bytes(128) + b"DICM"}

    listed = notes(run_import(folder(files | {"good.png": 3})))

    assert set(project.images.values_list("path", flat=True)) == {"good.png", "pages.tif"}
    assert listed.keys() == files.keys()
    assert "only the first" in listed["pages.tif"]
    assert "damaged" in listed["cut.jpg"]
    assert "ffmpeg" in listed["clip.mov"]
    assert "DICOM" in listed["scan"]


def test_a_source_without_images_fails_with_the_first_reason(folder, run_import):
    ended = run_import(folder({"clip.mp4": b"?"}))
    assert ended.state == "failed"
    assert ended.error.startswith("No image was found in source. clip.mp4: This is a video")


def test_a_missing_source_is_refused_at_once(project, tmp_path):
    with pytest.raises(Refusal, match="no folder or file"):
        start_import(project, tmp_path / "typo")


def test_identical_bytes_are_one_image_that_keeps_all_its_paths(project, folder, run_import):
    run_import(folder({"a.png": 1, "copies/a.png": 1}))
    run_import(folder({"b.png": 1}, "other"))

    image = project.images.get()
    assert sorted(all_paths(project)) == [(p, image.pk) for p in ("a.png", "b.png", "copies/a.png")]
    assert Tally.objects.get().image_count == 1


def test_importing_again_reads_only_new_and_changed_files(project, folder, run_import, reads):
    source = folder(TWENTY)
    run_import(source)
    revision = Tally.objects.get().evidence_revision
    reads.clear()

    assert run_import(source).result["known"] == 20
    assert (reads, Tally.objects.get().evidence_revision) == ([], revision)

    assert run_import(folder({"new.png": 20, "0.png": 21})).result["added"] == 2
    assert sorted(reads) == ["0.png", "new.png"]
    assert project.images.filter(path="0.png").count() == 2


def test_importing_again_restores_a_lost_file(project, folder, picture, run_import):
    source = folder({"a.png": 1})
    run_import(source)
    image = project.images.get()
    default_storage.delete(storage.original_name(project.pk, image.sha256))

    run_import(source)

    assert storage.read_original(image) == picture(1)


def test_an_interrupted_import_resumes(project, folder, run_import, monkeypatch, reads):
    source = folder({f"apple/{path}": n for path, n in TWENTY.items()} | {"apple/bad.png": b"?"})
    save = job.save_batch

    def save_once(*batch):
        if project.images.exists():
            raise OSError("the power failed")
        save(*batch)

    with monkeypatch.context() as patch:
        patch.setattr(job, "save_batch", save_once)
        assert run_import(source, "folders").state == "failed"
    early = set(project.images.values_list("path", flat=True))
    assert 0 < len(early) <= job.FIRST_BATCH
    reads.clear()

    resumed = begin(project.imports.get(), None, wake_worker=False)
    run_job(resumed.pk)

    resumed.refresh_from_db()
    counts = {"files": 21, "added": 20, "known": 0, "skipped": 1, "warnings": 0}
    assert resumed.result == counts | {"classes": {"apple": 20}}
    assert not early & set(reads)
    assert len(labels(project)) == Tally.objects.get().image_count == 20


def test_starting_twice_shares_the_unfinished_job(project, folder):
    source = folder({"a.png": 1})
    first = start_import(project, source, wake_worker=False)
    assert start_import(project, source, wake_worker=False) == first
    assert import_is_running(project)
    cancel(first)
    assert not import_is_running(project)


def test_the_first_files_are_a_fair_sample(photos, run_import, reads):
    run_import(photos)
    first = Counter(path.split("/")[0] for path in reads[:30])
    assert min(first[name] for name in ("apple", "lime", "plum")) >= 5


def test_an_import_stops_before_the_disk_is_full(project, folder, run_import, monkeypatch):
    monkeypatch.setattr(storage, "free_bytes", lambda: storage.RESERVE + 10)
    assert "nearly full" in run_import(folder(TWENTY)).error
    assert not project.images.exists()


def test_the_data_folder_is_not_imported_into_itself(project, folder, run_import, monkeypatch):
    source = folder({"a.png": 1, "data/files/original": 2})
    monkeypatch.setenv("SAMEKIND_HOME", str(source / "data"))
    run_import(source)
    assert project.images.get().path == "a.png"


def test_a_slow_picture_is_rendered_ahead(project, folder, run_import, monkeypatch):
    monkeypatch.setattr(examining, "SLOW_PIXELS", 40)
    run_import(folder({"a.png": 1}))
    name = storage.rendition_name(project.pk, project.images.get().sha256, "screen")
    assert default_storage.exists(name)


CLASS_FOLDERS = {"set/Apple/1.png": 1, "set/fig/ripe/2.png": 2, "set/no_label/3.png": 3}


def test_folders_become_labels_once(project, folder, run_import):
    source = folder(CLASS_FOLDERS | {"notes/readme.txt": b"?"})
    run_import(source)
    ended = run_import(source, "folders")
    assert labels(project) == [("set/Apple/1.png", "apple"), ("set/fig/ripe/2.png", "fig")]
    assert "no class" in notes(ended)["set/no_label/3.png"]


@pytest.mark.parametrize("use", ["folders", "truth"])
def test_folders_do_not_bring_back_former_classes(project, owner, folder, run_import, use):
    source = folder({"Apple/1.png": 1, "lime/2.png": 2, "plum/3.png": 3})
    run_import(source, use)
    access, (apple, lime, plum) = (
        require(owner, project, Role.OWNER),
        project.classes.order_by("name"),
    )
    rename_class(access, apple, "pome")
    merge_classes(access, lime, apple)
    remove_class(access, plum)
    before = project.answers.count()

    assert list(notes(run_import(source, use))) == ["plum/3.png"]
    assert (project.answers.count(), project.classes.count()) == (before, 3)


def test_a_later_import_corrects_a_folders_label(project, folder, run_import):
    source = folder({"apple/lime/1.png": 1, "plum/plum/2.png": 2})
    run_import(source, "folders")
    ended = run_import(source, "folders", class_level=2)

    live = project.answers.live().values_list("statements__image__path", "statements__class_ids")
    ids = dict(project.classes.values_list("name", "id"))
    assert sorted(live) == [("apple/lime/1.png", [ids["lime"]]), ("plum/plum/2.png", [ids["plum"]])]
    assert notes(ended) == {"apple/lime/1.png": "“lime” replaces the class from an earlier import."}


def test_folders_can_be_kept_aside_as_truth(project, folder, run_import):
    run_import(folder(CLASS_FOLDERS), "truth", class_level=-1)
    truth = dict(project.images.values_list("path", "true_class__name"))
    assert truth == dict(zip(CLASS_FOLDERS, ["apple", "ripe", None], strict=True))
    assert labels(project) == []


def test_one_image_in_two_class_folders_gets_one_label_and_a_warning(project, folder, run_import):
    ended = run_import(folder({"apple/1.png": 1, "lime/1.png": 1}), "folders")
    [(path, name)] = labels(project)
    [(other, warning)] = notes(ended).items()
    assert other != path
    assert f"“{name}” already" in warning


def test_class_folders_that_are_not_there_are_refused(project, folder, run_import):
    assert "no image is in a class folder" in run_import(folder({"1.png": 1}), "folders").error
    assert not project.images.exists()


def test_references_are_named_by_their_files(project, folder, run_import):
    named = {
        "Apple.png": "apple",
        "apple_2.png": "apple",
        "fig (2).png": "fig",
        "route 66.png": "route 66",
    }
    source = folder({path: number for number, path in enumerate(named)})
    run_import(source, "references")
    run_import(source, "references")

    assert labels(project) == sorted(named.items())
    assert set(project.images.values_list("role", "is_reference")) == {("pool", True)}
    fig = project.images.get(path="fig (2).png")
    assert project.classes.get(name="fig").example_image_id == fig.pk


def test_a_class_folder_that_is_all_kept_aside_gets_a_warning(
    project, folder, run_import, monkeypatch
):
    run_import(folder({f"apple/{n}.png": n for n in range(4)}), "folders")
    monkeypatch.setattr("annotator.image_imports.roles.drawn_role", lambda seed, key: "audit")
    ended = run_import(folder({"apple/4.png": 4, "fig/5.png": 5, "fig/6.png": 6}), "folders")
    (warning,) = notes(ended).values()
    assert "“fig” is kept aside" in warning
