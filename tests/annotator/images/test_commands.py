import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotator.erasing.images import erase_images
from annotator.image_imports import estimate
from annotator.images import storage
from annotator.projects.access import Access
from annotator.projects.models import Project, Role

pytestmark = pytest.mark.django_db


def test_import_images_makes_the_project_and_lists_what_it_skipped(folder, capsys):
    source = folder({"dog/1.png": 1, "cat/1.png": 2, "cat/copy.png": 2, "cat/bad.png": b""})
    call_command("import_images", "My pets", str(source), "--labels", "truth")

    lines = capsys.readouterr().out.splitlines()
    (copy,) = (line for line in lines if line.startswith("Copy: "))
    assert "cat/1.png" in copy and "cat/copy.png" in copy
    assert [line for line in lines if line != copy] == [
        "Skipped: cat/bad.png: The file is empty.",
        "2 classes: cat (1), dog (1).",
        "my-pets: 2 images added, 1 already there, 1 file skipped.",
    ]
    assert [each.name for each in Project.objects.get().classes.current()] == ["cat", "dog"]


def test_a_large_import_first_states_the_cost_of_its_new_files(folder, capsys, monkeypatch):
    monkeypatch.setattr(estimate, "LARGE_FILES", 2)
    call_command("import_images", "pets", str(folder({"1.png": 1, "2.png": 2})))
    assert capsys.readouterr().err.startswith("2 new files will take about 8.19 kB of disk")

    call_command("import_images", "pets", str(folder({"3.png": 3})), "--dry-run")
    assert capsys.readouterr().out.startswith("1 new file will take")
    assert Project.objects.get().images.count() == 2


@pytest.mark.parametrize(("name", "message"), [("typo", "no folder"), ("cut.zip", "damaged")])
def test_a_bad_source_leaves_no_project(folder, name, message):
    with pytest.raises(CommandError, match=message):
        call_command("import_images", "pets", str(folder({"cut.zip": b"PK"}) / name))
    assert not Project.objects.exists()


@pytest.mark.parametrize(
    ("files", "options"),
    [({}, []), ({"notes.txt": b"hello"}, []), ({"1.png": 1}, ["--labels", "folders"])],
)
def test_an_import_that_brings_nothing_leaves_no_new_project(project, folder, files, options):
    source = folder(files)
    source.mkdir(exist_ok=True)
    for name in ("pets", "fruit"):
        with pytest.raises(CommandError, match=r"[Nn]o image"):
            call_command("import_images", name, str(source), *options)
    assert Project.objects.get() == project


def test_an_erased_image_stays_out_until_it_is_let_back(project, owner, folder, capsys):
    source = str(folder({"ann.png": 1, "bob.png": 2}))
    call_command("import_images", "fruit", source)
    image = project.images.get(path="ann.png")
    erase_images(Access(project, owner, Role.OWNER), project.images.filter(pk=image.pk))

    call_command("import_images", "fruit", source)
    assert project.images.get().path == "bob.png"
    assert not default_storage.exists(storage.original_name(project.pk, image.sha256))
    assert "ann.png" not in capsys.readouterr().out

    call_command("import_images", "fruit", source, "--restore-erased")
    assert project.images.count() == 2


def test_tables_by_command(project, folder, tmp_path):
    table = tmp_path / "table.csv"
    table.write_text("path,subject,class\n1.png,ann,lime\n")
    call_command("import_images", "fruit", str(folder({"1.png": 1})), "--subjects", str(table))
    assert project.images.get().subject == "ann"

    table.write_text("path,subject,class\n1.png,bob,lime\n")
    call_command("import_subjects", "fruit", str(table))
    call_command("import_references", "fruit", str(table))
    image = project.images.get()
    assert (image.subject, image.is_reference, image.named_class.name) == ("bob", True, "lime")
