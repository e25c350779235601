"""Each family of `transformers` models against its own processor and pooled output."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load, load_file, save_file

from tests.tiny_models import (
    TOWER,
    word_tokenizer,
    write_random_clip,
    write_random_model,
    write_tiny_siglip,
)
from training.bodies.loading import SPEC_FILE, WEIGHTS_FILE, from_files, load_backbone, to_files
from training.bodies.names import BackboneUnavailable
from training.deep.known_pairs import KnownPairs
from training.deep.recipes import LAST_BLOCKS, Tuning
from training.deep.tuning import tune
from training.embedding import embed

CPU = torch.device("cpu")
PIXELS = np.random.default_rng(0).integers(0, 256, (3, 32, 32, 3), dtype=np.uint8)
SQUARE = {"height": 32, "width": 32}
SCALE = {"image_mean": [0.2, 0.5, 0.7], "image_std": [0.3, 0.4, 0.6]}
VIT = {**TOWER, "image_size": 32, "patch_size": 8}
SWIN = {"image_size": 32, "embed_dim": 8, "depths": [2, 1], "num_heads": [1, 2], "window_size": 4}
STAGES = {"hidden_sizes": [8, 16], "depths": [1, 1]}
MAE = {**VIT, "decoder_hidden_size": 16, "decoder_num_hidden_layers": 1}


def pooled(model, pixels):
    return model(pixels).pooler_output.flatten(1)


def class_token(model, pixels):
    return model.base_model(pixels).last_hidden_state[:, 0]


def classified(model, pixels):
    model.classifier = torch.nn.Identity()
    return model(pixels).logits.flatten(1)


def unmasked(model, pixels):
    model.config.mask_ratio = 0.0
    return class_token(model, pixels)


# The model's class, its settings, and how it sums up an image.
FAMILIES = [
    ("ViTModel", VIT, pooled),
    ("ViTForImageClassification", VIT, classified),  # Its checkpoint has no pooler.
    ("SwinForImageClassification", SWIN, classified),
    ("BeitForImageClassification", {**VIT, "use_relative_position_bias": True}, classified),
    ("IJepaForImageClassification", VIT, classified),
    ("ViTMAEForPreTraining", MAE, unmasked),
    ("Dinov2WithRegistersModel", {**VIT, "image_size": 80}, pooled),
    ("ResNetForImageClassification", {**STAGES, "embedding_size": 8}, classified),
    ("ConvNextModel", {**STAGES, "num_stages": 2}, pooled),
    ("SiglipVisionModel", VIT, pooled),
    ("CLIPVisionModel", VIT, pooled),
    ("CLIPVisionModelWithProjection", VIT, lambda model, pixels: model(pixels).image_embeds),
]


def write(folder, class_name="ViTModel", settings=VIT, processor=None):
    model_class = getattr(transformers, class_name)
    model = model_class(model_class.config_class(**settings))
    processor = processor or transformers.ViTImageProcessor(size=SQUARE, **SCALE)
    write_random_model(folder, model, processor)
    return model


def assert_agrees(folder, model, summary, processor=None):
    processor = processor or transformers.AutoImageProcessor.from_pretrained(folder)
    with torch.no_grad():
        expected = summary(model, processor(list(PIXELS), return_tensors="pt").pixel_values)
    backbone = load_backbone(folder, None, CPU)
    features = embed(backbone, PIXELS, exact=True)
    np.testing.assert_allclose(features, expected, atol=1e-4, rtol=1e-4)

    files = to_files(backbone)
    assert files == to_files(load_backbone(folder, None, CPU, seed=1))
    assert str(folder) not in files[SPEC_FILE].decode()
    np.testing.assert_array_equal(embed(from_files(files), PIXELS, exact=True), features)
    published = load_file(folder / "model.safetensors")
    assert all(any(key.endswith(kept) for key in published) for kept in load(files[WEIGHTS_FILE]))


@pytest.mark.parametrize(("name", "settings", "summary"), FAMILIES, ids=[f[0] for f in FAMILIES])
def test_an_image_model(name, settings, summary, tmp_path):
    assert_agrees(tmp_path, write(tmp_path, name, settings), summary)


@pytest.mark.parametrize("write_model", [write_tiny_siglip, write_random_clip])
def test_a_two_tower_model(write_model, tmp_path):
    model = transformers.AutoModel.from_pretrained(write_model(tmp_path))
    assert_agrees(tmp_path, model, lambda model, x: model.get_image_features(x).pooler_output)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("ViTImageProcessor", {"do_normalize": False}),
        ("ViTImageProcessor", {"rescale_factor": 1 / 100}),
        ("EfficientNetImageProcessor", {"include_top": True, **SCALE}),
    ],
)
def test_other_ways_to_scale_pixels(name, settings, tmp_path):
    processor = getattr(transformers, name)(size=SQUARE, **settings)
    assert_agrees(tmp_path, write(tmp_path, processor=processor), pooled)


def test_a_processors_defaults_fill_the_gaps_in_its_file(tmp_path):
    write(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text(
        '{"image_processor_type": "CLIPImageProcessor"}'
    )
    assert load_backbone(tmp_path).spec.mean == tuple(transformers.CLIPImageProcessor().image_mean)


def test_preprocessing_is_found_inside_a_whole_processors_file(tmp_path):
    (write_tiny_siglip(tmp_path) / "preprocessor_config.json").unlink()
    images = transformers.SiglipImageProcessor(size=SQUARE, **SCALE)
    transformers.SiglipProcessor(images, word_tokenizer()).save_pretrained(tmp_path)
    assert load_backbone(tmp_path).spec.mean == tuple(SCALE["image_mean"])


@pytest.mark.parametrize(
    ("name", "settings", "working_size"),
    [
        ("Dinov2WithRegistersModel", VIT, 48),
        ("ConvNextModel", STAGES | {"num_stages": 2}, 48),
        ("ViTModel", VIT, 32),
    ],
)
def test_a_model_runs_at_the_size_asked_if_it_can(name, settings, working_size, tmp_path):
    write(tmp_path, name, settings)
    backbone = load_backbone(tmp_path, 48)
    assert (backbone.image_size, backbone.working_size) == (48, working_size)


def test_loading_prints_nothing(tmp_path, capfd, caplog, monkeypatch):
    monkeypatch.setattr(transformers.logging.get_logger(), "propagate", True)
    write(tmp_path, "ViTForImageClassification")
    capfd.readouterr()
    from_files(to_files(load_backbone(tmp_path)))
    assert (*capfd.readouterr(), caplog.text) == ("", "", "")


def test_missing_preprocessing_is_refused(tmp_path):
    write(tmp_path)
    (tmp_path / "preprocessor_config.json").unlink()
    with pytest.raises(BackboneUnavailable, match=r"no preprocessor_config\.json"):
        load_backbone(tmp_path)


def test_missing_weights_are_refused(tmp_path):
    write(tmp_path)
    weights = load((tmp_path / "model.safetensors").read_bytes())
    del weights["layernorm.weight"]
    save_file(weights, tmp_path / "model.safetensors")
    with pytest.raises(BackboneUnavailable, match="lacks 1 of its weights"):
        load_backbone(tmp_path)


def test_a_text_model_is_refused(tmp_path):
    write(tmp_path, "BertModel", {**TOWER, "vocab_size": 9})
    with pytest.raises(BackboneUnavailable, match="takes no images"):
        load_backbone(tmp_path)


@pytest.mark.parametrize(
    ("model_type", "words"),
    [("siglip2", "NaFlex"), ("blip", "a CLIP or a SigLIP"), ("banana", "could not be read")],
)
def test_a_model_of_another_kind_is_refused(model_type, words, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type}))
    with pytest.raises(BackboneUnavailable, match=words):
        load_backbone(tmp_path)


@pytest.mark.parametrize("write_model", [write_tiny_siglip, write_random_clip])
def test_a_two_tower_body_can_be_trained_and_stored(write_model, tmp_path, monkeypatch):
    monkeypatch.setattr("training.deep.tuning.LEAST_STEPS", 1)
    backbone = load_backbone(write_model(tmp_path), None, CPU)
    before = embed(backbone, PIXELS, exact=True)
    pairs = KnownPairs(np.array([0, 0, 1]), 2, np.zeros((0, 2), int))
    tune(backbone, PIXELS, pairs, Tuning(replace(LAST_BLOCKS, most_epochs=16), 60, True, 0))
    after = embed(backbone, PIXELS, exact=True)
    assert not np.array_equal(after, before)
    np.testing.assert_allclose(
        embed(from_files(to_files(backbone)), PIXELS, exact=True), after, atol=1e-5
    )
