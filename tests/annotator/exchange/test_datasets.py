"""Exports, loaded by the libraries that they are for."""

import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from annotator.exchange.exporting.files import write_copy
from annotator.exchange.exporting.label_files import FileNames
from annotator.images.models import ImageRole
from tests.annotator.exchange.conftest import read_csv, run
from tests.factories import give_label, give_pair, run_jobs
from training.imaging import decode

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def answered(project, owner, images):
    project.images.update(role=ImageRole.POOL)
    for first, second in [(0, 1), (1, 2), (6, 7), (12, 13), (0, 6), (6, 12)]:
        give_pair(owner, images[first], images[second], first // 6 == second // 6)
    for first, name in [(0, "apple"), (6, "lime"), (12, "plum")]:
        give_label(owner, images[first], name)


def test_hugging_face_loads_the_imagefolder(
    answered, images, owner, export, few_photos, tmp_path, monkeypatch
):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    for image in images:
        give_label(owner, image, image.path.split("/")[0])
    folder = export("--format", "huggingface", "--splits", "2,1,1", "--inferred")
    rows = read_csv(folder / "pairs.csv")
    cache = str(tmp_path / "cache")
    for loaded in (
        datasets.load_dataset("imagefolder", data_dir=str(folder), cache_dir=cache),
        datasets.load_dataset(str(folder), cache_dir=cache),  # by its card, as the hub would
    ):
        assert set(loaded) == {"train", "validation", "test"}
        for split, pairs in loaded.items():
            wanted = [row for row in rows if row["split"] == split]
            assert pairs.column_names == ["image1", "image2", "label"]
            assert list(pairs["label"]) == [int(row["same"]) for row in wanted]
            assert np.array_equal(pairs[0]["image2"], decode(few_photos / wanted[0]["image2"]))


def test_every_image_gets_a_marked_label_and_torchvision_loads_the_folders(answered, export):
    from torchvision.datasets import ImageFolder

    before = export("--format", "folders")
    assert [row["source"] for row in read_csv(before / "labels.csv")[:4]] == [
        "answered",
        "inferred",
        "inferred",
        "",
    ]
    assert (len(ImageFolder(before)), ImageFolder(before).classes) == (7, ["apple", "lime", "plum"])
    assert not list(before.glob("*.txt"))  # it would switch CVAT's importer to another mode

    run_jobs()
    after = export("--format", "folders")
    rows = read_csv(after / "labels.csv")
    assert [row["class"] for row in rows] == [row["path"].split("/")[0] for row in rows]
    assert [row["source"] for row in rows[:4]] == ["answered", "inferred", "inferred", "predicted"]
    assert [Path(file) for file, _ in ImageFolder(after).samples] == [
        after / r["copy"] for r in rows
    ]
    assert all(0.5 < float(row["confidence"]) <= 1 for row in read_csv(export() / "pairs.csv"))
    assert "already: 3" in run("import_answers", "fruit", after)[0]
    assert len(list(export("--format", "model").glob("**/*.safetensors"))) >= 1


def test_the_documented_training_example_runs(answered, export, few_photos):
    example = re.search(
        r"```python\n(import torch.*?)```", (DOCS / "exporting.md").read_text(), re.S
    )[1]
    example = example.replace('"out"', repr(str(export("--format", "parquet"))))
    scope = {}
    exec(example.replace('"photos"', repr(str(few_photos))).replace("size=112", "size=32"), scope)
    assert len(scope["pairs"]) == 6
    assert scope["loss"].item() > 0


def test_copies_are_original_bytes_unless_they_would_look_wrong(tmp_path):
    picture = Image.new("RGB", (20, 10), "red")
    picture.save(plain := io.BytesIO(), "JPEG")
    assert write_copy(plain.getvalue(), tmp_path / "a.b").read_bytes() == plain.getvalue()
    exif = Image.Exif()
    exif[0x0112] = 6
    picture.save(sideways := io.BytesIO(), "JPEG", exif=exif)
    assert Image.open(write_copy(sideways.getvalue(), tmp_path / "b")).size == (10, 20)
    Image.fromarray(np.array([[0, 2000, 4000]], np.uint16)).save(deep := io.BytesIO(), "PNG")
    assert 100 < np.asarray(Image.open(write_copy(deep.getvalue(), tmp_path / "c")))[0, 1, 0] < 150


def test_folder_names_are_safe_and_distinct():
    names = FileNames("no_label")
    wanted = ["a", "A", "a-2", "../up", "x/y", "no_label", "CON", ".."]
    assert list(map(names.claim, wanted)) == [
        "a",
        "A-2",
        "a-2-2",
        "_._up",
        "x_y",
        "no_label-2",
        "_CON",
        "__",
    ]
