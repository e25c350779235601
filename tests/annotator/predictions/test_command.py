import csv
import io
import os
import shutil
import subprocess
import sys

import pytest
from django.core.management import CommandError, call_command

from annotator.image_imports.starting import start_import
from annotator.images.models import ImageRole
from annotator.predictions.classifiers import project_classifier
from annotator.projects.access import Access
from annotator.projects.models import Role
from annotator.questions.decisions import merge_classes, remove_class, rename_class
from annotator.rounds.versions import latest_version, pin_version
from tests.factories import give_pair, run_jobs
from training.bundle import thresholds


def predict(*arguments):
    out = io.StringIO()
    call_command("predict", *map(str, arguments), stdout=out)
    return list(csv.reader(io.StringIO(out.getvalue())))


def classes(*arguments):
    return [row[1] for row in predict(*arguments)[1:]]


def test_prints_path_class_and_confidence_and_skips_what_is_no_image(
    trained, new_photos, tmp_path, capsys
):
    folder = shutil.copytree(new_photos, tmp_path / "new")
    (folder / "notes.txt").write_text("not a picture")
    (folder / "lime/lime-000.png").rename(folder / "lime/één, twee.PNG")
    header, *rows = predict("fruit", folder)
    assert header == ["path", "class", "confidence"]
    assert [row[:2] for row in rows] == [
        ["apple/apple-000.png", "apple"],
        ["lime/één, twee.PNG", "lime"],
        ["plum/plum-000.png", "plum"],
    ]
    assert all(0.5 < float(row[2]) <= 1 for row in rows)
    assert "Skipped notes.txt" in capsys.readouterr().err


def test_top_classes_and_flags(trained, new_photos, monkeypatch):
    header, first, *_ = predict("fruit", new_photos, "--top", 9, "--flags")
    assert ",".join(header[3:]) == "class2,confidence2,class3,confidence3,uncertain,unfamiliar"
    assert sum(map(float, first[2:7:2])) == pytest.approx(1, abs=0.001)
    assert first[-2:] == ["", ""], "too few validation images to choose thresholds"

    monkeypatch.setattr(thresholds, "LEAST_IMAGES", 1)
    chosen = project_classifier(trained).readout.thresholds
    held_out = trained.images.filter(role=ImageRole.VALIDATION).count()
    assert chosen.validation_images == chosen.labelled_images == held_out > 0
    assert set(predict("fruit", new_photos, "--flags")[1][-2:]) <= {"0", "1"}


def test_the_pinned_version_predicts_under_todays_names(trained, owner, new_photos):
    access, pinned = Access(trained, owner, Role.OWNER), latest_version(trained)
    apple, lime, plum = trained.classes.current()
    pin_version(trained, pinned)
    rename_class(access, apple, "Braeburn")
    merge_classes(access, plum, lime)
    run_jobs()
    assert project_classifier(trained).origin["version"] == pinned.number
    assert latest_version(trained).number > pinned.number
    assert classes("fruit", new_photos) == ["Braeburn", "lime", "lime"]
    remove_class(access, lime)
    assert classes("fruit", new_photos) == ["Braeburn"] * 3
    remove_class(access, apple)
    with pytest.raises(CommandError, match="knows no named class"):
        predict("fruit", new_photos)


@pytest.mark.slow
def test_an_exported_model_needs_no_data_folder(trained, new_photos, tmp_path):
    call_command("export", "fruit", str(tmp_path / "model"), "--format", "model")
    command = "from annotator.core.cli import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", command, "predict", tmp_path / "model", new_photos],
        env=os.environ | {"SAMEKIND_HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert list(csv.reader(io.StringIO(result.stdout))) == predict("fruit", new_photos)
    assert not (tmp_path / "home").exists()


def test_a_folder_named_like_the_project_is_not_taken_for_a_model(
    trained, new_photos, tmp_path, monkeypatch
):
    shutil.copytree(new_photos, tmp_path / "fruit")
    monkeypatch.chdir(tmp_path)
    assert classes("fruit", "fruit") == ["apple", "lime", "plum"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(CommandError, match="no image that can be read"):
        predict("fruit", "empty")


def test_pairs_alone_cannot_name_a_class(project, owner, new_photos):
    start_import(project, new_photos)
    run_jobs()
    project.images.update(role=ImageRole.POOL)
    give_pair(owner, *project.images.all()[:2], same=False)
    run_jobs()
    with pytest.raises(CommandError, match="no example of any class"):
        predict("fruit", new_photos)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fruit", "{photos}"], "no model yet"),
        (["fruits", "{photos}"], "The projects are: fruit"),
        (["fruit", "{photos}/absent"], "no folder or file"),
        (["{photos}", "{photos}"], "is not a model"),
        (["absent.zip", "{photos}"], "no model at"),
        (["fruit", "{photos}", "--top", "0"], "at least 1"),
    ],
)
def test_mistakes_are_explained(project, new_photos, arguments, message):
    with pytest.raises(CommandError, match=message):
        predict(*(argument.format(photos=new_photos) for argument in arguments))
