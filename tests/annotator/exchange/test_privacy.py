import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from django.core.management import CommandError
from PIL import Image

from annotator.exchange.job_kinds import EXPORT
from annotator.images.models import ImageRole
from annotator.projects.creation import create_project
from tests.annotator.exchange.conftest import import_folder, read_csv, run
from tests.factories import CLASSES, COLOURS, give_label, give_pair, run_jobs


def true_class(file):
    mean = np.asarray(Image.open(file)).mean(axis=(0, 1))
    return min(COLOURS, key=lambda name: np.abs(mean - COLOURS[name]).sum())


def assert_tells_no_class(folder, secrets=()):
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    for file in files:
        found = str(file.relative_to(folder)).encode() + file.read_bytes()
        assert not [word for word in [*CLASSES, *secrets] if word.encode() in found]
    assert len({file.stat().st_mtime for file in files}) == 1
    pictures = [file for file in files if file.suffix == ".png"]
    assert len({(Image.open(file).size, *Image.open(file).info) for file in pictures}) == 1
    order = list(map(true_class, pictures))
    assert sum(map(str.__ne__, order, order[1:])) > len(CLASSES)  # not class by class


def checked_pairs(folder):
    rows = read_csv(folder / "pairs.csv")
    for row in rows:
        alike = true_class(folder / row["image1"]) == true_class(folder / row["image2"])
        assert row["same"] == str(int(alike))
    return [(row["image1"], row["image2"]) for row in rows]


def test_convert_needs_no_data_folder_and_hides_what_could_tell_a_class(tmp_path):
    for number, (name, colour) in enumerate(COLOURS.items()):
        (tmp_path / "in" / name).mkdir(parents=True)
        for shade in range(8):
            picture = Image.new("RGB", (16 + number, 16), tuple(v + 3 * shade for v in colour))
            picture.save(tmp_path / "in" / name / f"{name}{shade}.jpg", comment=f"a {name}")
    (tmp_path / "in/lime/broken.jpg").write_bytes(b"not a picture")
    done = subprocess.run(
        [
            sys.executable,
            "-m",
            "annotator",
            "convert",
            tmp_path / "in",
            tmp_path / "out",
            "--pairs",
            "10",
            "--disjoint",
            "--seed",
            "1",
        ],
        env=os.environ | {"SAMEKIND_HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Skipped lime/broken.jpg" in done.stderr and "up to 1 more" in done.stdout
    assert not (tmp_path / "home").exists()
    assert_tells_no_class(tmp_path / "out")
    paired = {path for pair in checked_pairs(tmp_path / "out") for path in pair}
    labels = {row["path"]: row["class"] for row in read_csv(tmp_path / "out-labels.csv")}
    assert len(paired) == 20 and paired.isdisjoint(labels)
    assert sorted(labels.values()) == CLASSES
    assert all(true_class(tmp_path / "out" / path) == name for path, name in labels.items())


def test_a_converted_dataset_imports_trains_and_predicts(db, few_photos, tmp_path, export):
    out = tmp_path / "out"
    run("convert", few_photos, out, "--pairs", 40, "--seed", 2)
    assert len(set(map(frozenset, checked_pairs(out)))) == 40
    project = create_project("Converted", seed=1, image_size=32)
    import_folder(project, out / "images")
    labelled = [
        row["path"].removeprefix("images/") for row in read_csv(tmp_path / "out-labels.csv")
    ]
    project.images.filter(path__in=labelled).update(role=ImageRole.AUDIT)  # the unluckiest draw
    run("import_answers", project.slug, out)
    run("import_answers", project.slug, tmp_path / "out-labels.csv")
    run_jobs()
    rows = read_csv(export("--format", "labels", of=project) / "labels.csv")
    assert [row["class"] for row in rows] == [
        true_class(out / "images" / row["path"]) for row in rows
    ]
    _, *lines = run("predict", project.slug, few_photos)[0].splitlines()
    assert [line.split(",")[1] for line in lines] == [name for name in CLASSES for _ in range(6)]


def test_convert_finds_the_classes_beside_a_folder_of_notes(few_photos, tmp_path):
    shutil.copytree(few_photos, tmp_path / "in/photos")
    (tmp_path / "in/notes").mkdir()
    (tmp_path / "in/notes/read me.txt").write_text("fruit")
    labels = tmp_path / "secret/labels.csv"
    run("convert", tmp_path / "in", tmp_path / "out", "--pairs", 2, "--labels-file", labels)
    assert sorted(row["class"] for row in read_csv(labels)) == CLASSES


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("", ["--pairs=10", "--disjoint"], "18 images make only 9 such disjoint pairs"),
        ("", ["--pairs=154"], "only 153"),
        ("", ["--pairs=0"], "at least one pair"),
        ("", ["--pairs=1", "--labels-file={out}/labels.csv"], "outside the dataset"),
        ("apple", ["--pairs=1"], "a folder for each class"),
        ("nowhere", ["--pairs=1"], "no folder or file"),
    ],
)
def test_convert_refuses_and_leaves_nothing(few_photos, tmp_path, source, options, message):
    out = tmp_path / "out"
    with pytest.raises(CommandError, match=message):
        run("convert", few_photos / source, out, *(option.format(out=out) for option in options))
    assert not list(tmp_path.iterdir())


@pytest.fixture
def private(project, owner, images):
    project.private, project.name = True, "apple or not"
    project.save()
    for row, image in enumerate(images):
        if row % 6:
            give_pair(owner, images[row - 1], image, True)
        else:
            give_label(owner, image, image.path.split("/")[0])


@pytest.mark.parametrize("format", ["csv", "jsonl", "parquet", "huggingface"])
def test_a_private_pair_export_holds_no_class_path_or_hash(private, images, export, format):
    folder = export("--format", format, "--inferred", "--max-inferred", 9)
    assert_tells_no_class(folder, [image.sha256 for image in images])
    if format in ("csv", "huggingface"):
        assert len(checked_pairs(folder)) == 24


def test_the_command_states_the_exposure_and_offers_disjoint_pairs(
    private, project, export, tmp_path
):
    warning = run("export", project.slug, tmp_path / "all")[1]
    for words in (
        "up to 5 more",
        "up to 15 more",
        "full labelling without the names",
        "--disjoint",
    ):
        assert words in warning
    paths = [path for pair in checked_pairs(export("--disjoint")) for path in pair]
    assert len(paths) == len(set(paths)) >= 12


def test_nothing_can_be_downloaded_until_the_exposure_is_seen(private, project, owner, as_user):
    client, page = as_user(owner), f"/projects/{project.slug}/export/"
    exports = f"/api/v1{page.removesuffix('/')}s/"
    client.post(page, {"format": "csv"}, format="multipart")
    run_jobs(EXPORT)
    (measured,) = client.get(exports).json()["results"]
    assert (measured["url"], measured["result"]["exposure"]["from_one_per_class"]) == (None, 15)
    assert client.get(f"{exports}{measured['id']}/zip/").status_code == 404
    assert "full labelling without the names" in client.get(page).text
    client.post(f"{page}{measured['id']}/confirm/", {"disjoint": ""}, format="multipart")
    run_jobs(EXPORT)
    (made,) = client.get(exports).json()["results"]
    assert made["result"]["exposure"]["from_one_image"] == 1
    assert client.get(made["url"])["Content-Disposition"] == 'attachment; filename="pairs.zip"'


def test_pairs_exported_earlier_are_withheld_once_a_project_is_private(project, owner, as_user):
    client, exports = as_user(owner), f"/api/v1/projects/{project.slug}/exports/"
    address = f"{exports}{client.post(exports, {}).json()['id']}/"
    run_jobs(EXPORT)
    url = client.get(address).json()["url"]
    project.private = True
    project.save()
    assert url and client.get(url).status_code == 404
