import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from tests.tiny_models import write_tiny_siglip
from training import devices
from training.bodies.backbone import BackboneSpec
from training.bodies.loading import WEIGHTS_FILE
from training.bundle import Classifier, UnreadableBundle
from training.bundle.manifest import FILES, MANIFEST_FILE
from training.embedding import embed
from training.imaging import UnreadableImage, open_source


@pytest.fixture
def bundle(classifier, tmp_path):
    classifier.save(tmp_path / "model")
    return tmp_path / "model"


def test_a_saved_bundle_predicts_the_same(classifier, bundle, swatches, green_file):
    loaded = Classifier.load(bundle)
    assert loaded.predict(green_file).label == "green"
    assert loaded.predict_pixels(swatches[:8]) == classifier.predict_pixels(swatches[:8])
    assert loaded.description() == classifier.description()
    assert {file.name for file in bundle.iterdir()} == set(FILES)
    assert len({file.stat().st_mode for file in bundle.iterdir()}) == 1


def test_a_zip_of_the_bundle_loads_too(classifier, bundle, tmp_path, green_file):
    archive = shutil.make_archive(tmp_path / "download", "zip", tmp_path, "model")
    assert Classifier.load(archive).predict(green_file) == classifier.predict(green_file)


def test_merged_classes_add_up_and_removed_ones_go(classifier, swatches):
    features = embed(classifier.backbone, swatches[:4])
    red, green, blue, yellow = classifier.readout.model.probabilities(features).T
    assert classifier.classes == ["rød", "green"]
    expected = np.column_stack([red + blue, green]) / (1 - yellow[:, None])
    assert np.allclose(classifier.readout.probabilities(features), expected, atol=1e-5)


def test_the_top_classes_come_likeliest_first(classifier, green_file):
    (first, high), (second, low) = classifier.predict(green_file, top=5).top
    assert (first, second) == ("green", "rød")
    assert high > low and high + low == pytest.approx(1)
    assert classifier.predict(green_file, top=1).top == [(first, high)]


def test_a_strange_image_is_flagged_and_few_ordinary_ones_are(classifier, swatches):
    stripes = np.zeros((1, 16, 16, 3), np.uint8)
    stripes[:, ::2] = 255
    assert classifier.predict_pixels(stripes)[0].unfamiliar
    ordinary = classifier.predict_pixels(swatches[40:])
    assert np.mean([each.unfamiliar for each in ordinary]) <= 0.05
    assert 0 < np.mean([each.uncertain for each in ordinary]) <= 0.1


def test_unreadable_files_keep_their_place(classifier, green_file, tmp_path, monkeypatch):
    monkeypatch.setattr("training.bundle.files.BATCH", 2)
    for name in ("a.png", "b.png", "c.png"):
        (tmp_path / name).write_text("not a picture")
    with open_source(tmp_path) as files:
        results = {file.path: result for file, result in classifier.predict_files(files)}
    assert list(results) == ["a.png", "b.png", "c.png", "green.png"]
    assert isinstance(results["c.png"], UnreadableImage)
    assert results["green.png"].label == "green"


def test_only_a_fast_classifier_trades_precision(classifier, swatches, monkeypatch):
    exact = classifier.predict_pixels(swatches[:4])
    monkeypatch.setattr(devices, "fast_dtype", lambda device_type: torch.bfloat16)
    monkeypatch.setattr(BackboneSpec, "pretrained", True)
    assert classifier.predict_pixels(swatches[:4]) == exact
    assert replace(classifier, fast=True).predict_pixels(swatches[:4]) != exact


def test_a_later_format_asks_for_an_upgrade(bundle):
    (bundle / MANIFEST_FILE).write_text(json.dumps({"format_version": 4}))
    with pytest.raises(UnreadableBundle, match=r"format 4.*Upgrade"):
        Classifier.load(bundle)


def test_the_first_format_is_still_read(classifier, bundle, green_file):
    (bundle / MANIFEST_FILE).write_text(
        json.dumps(classifier.description() | {"format_version": 1})
    )
    assert Classifier.load(bundle).predict(green_file) == classifier.predict(green_file)


def test_a_two_tower_model_leaves_its_text_tower_behind(classifier_on, swatches, tmp_path):
    classifier = classifier_on(write_tiny_siglip(tmp_path / "siglip"))
    classifier.save(tmp_path / "model")
    assert json.loads((tmp_path / "model" / MANIFEST_FILE).read_text())["format_version"] == 2
    assert {file.name for file in (tmp_path / "model").iterdir()} == set(FILES)
    whole = load_file(tmp_path / "siglip/model.safetensors")
    kept = load_file(tmp_path / "model" / WEIGHTS_FILE)
    assert kept.keys() == {key for key in whole if key.startswith("vision_model.")}
    loaded = Classifier.load(tmp_path / "model")
    assert loaded.predict_pixels(swatches[:8]) == classifier.predict_pixels(swatches[:8])


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_or_missing_file_is_reported(bundle, name):
    (bundle / name).write_bytes((bundle / name).read_bytes()[:20])
    with pytest.raises(UnreadableBundle, match="is damaged"):
        Classifier.load(bundle)
    (bundle / name).unlink()
    with pytest.raises(UnreadableBundle, match=name):
        Classifier.load(bundle)


def test_a_missing_bundle_is_reported(tmp_path):
    with pytest.raises(UnreadableBundle, match="There is no model at"):
        Classifier.load(tmp_path / "absent")
