import shutil

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load

from tests.factories import CLASSES
from tests.tiny_models import write_random_clip, write_random_model, write_tiny_siglip
from training.bodies import text
from training.bodies.loading import FILES, load_backbone, save_backbone
from training.bodies.names import READER_FILES, BackboneUnavailable
from training.bodies.text import TextReader, load_reader
from training.embedding import embed
from training.imaging import decode_square

PIXELS = np.random.default_rng(0).integers(0, 256, (2, 32, 32, 3), dtype=np.uint8)
TEXTS = ["A Red apple", "", "lime " * 200, "plum"]


def write_random_siglip(folder):
    """Unlike the tiny one, it is swayed by padding and by the order of words."""
    model = transformers.AutoModel.from_pretrained(write_tiny_siglip(folder))
    return write_random_model(
        folder, model, transformers.AutoImageProcessor.from_pretrained(folder)
    )


@pytest.mark.parametrize(
    ("write", "padding"),
    [
        (write_random_siglip, {"padding": "max_length", "max_length": 64}),
        (write_random_clip, {"padding": True, "max_length": 77}),
    ],
)
def test_the_cosine_is_the_models_own_score(write, padding, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BATCH", 3)
    model = transformers.AutoModel.from_pretrained(write(tmp_path))
    tokens = transformers.AutoTokenizer.from_pretrained(tmp_path)(
        [line.lower() for line in TEXTS], truncation=True, return_tensors="pt", **padding
    )
    images = transformers.AutoImageProcessor.from_pretrained(tmp_path)(
        list(PIXELS), return_tensors="pt"
    )
    with torch.no_grad():
        expected = model(input_ids=tokens.input_ids, **images)
    vectors = load_reader(tmp_path).encode(TEXTS)
    features = embed(load_backbone(tmp_path, None), PIXELS, exact=True)
    cosines = features @ vectors.T / np.linalg.norm(features, axis=1, keepdims=True)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(vectors, expected.text_embeds, atol=3e-3)
    np.testing.assert_allclose(cosines, expected.image_embeds @ expected.text_embeds.T, atol=3e-3)


@pytest.mark.parametrize("write", [write_random_siglip, write_random_clip])
def test_a_stored_reader_needs_nothing_else(write, tmp_path):
    reader = load_reader(write(tmp_path / "model"))
    files = reader.to_files()
    assert files == load_reader(shutil.move(tmp_path / "model", tmp_path / "moved")).to_files()
    shutil.rmtree(tmp_path / "moved")
    assert set(files) == set(READER_FILES) - set(FILES)
    assert {weights.dtype for weights in load(files[text.WEIGHTS_FILE]).values()} == {torch.float16}
    np.testing.assert_array_equal(TextReader.from_files(files).encode(TEXTS), reader.encode(TEXTS))


def test_no_texts_and_odd_ones(tmp_path):
    reader = load_reader(write_tiny_siglip(tmp_path))
    assert reader.encode([]).shape == (0, 32)
    assert np.allclose(np.linalg.norm(reader.encode(["\ud800", "\0", "桃"]), axis=1), 1)


def test_the_tiny_siglip_reads_the_names_of_the_test_photos(photos, tmp_path):
    files = sorted(photos.rglob("*.png"))
    pixels = np.stack([decode_square(file, 32) for file in files])
    features = embed(load_backbone(write_tiny_siglip(tmp_path), None), pixels)
    vectors = load_reader(tmp_path).encode([f"This is a photo of {name}." for name in CLASSES])
    read = [CLASSES[best] for best in (features @ vectors.T).argmax(axis=1)]
    assert read == [file.parent.name for file in files]


def test_other_bodies_have_no_reader(tmp_path):
    save_backbone(load_backbone(write_tiny_siglip(tmp_path / "siglip")), tmp_path / "saved")
    (tmp_path / "siglip/tokenizer.json").unlink()
    (tmp_path / "config.json").write_text('{"model_type": "vit"}')
    for source in (
        "tiny",
        "torchvision/resnet18",
        tmp_path,
        tmp_path / "saved",
        tmp_path / "siglip",
    ):
        assert load_reader(source) is None


def test_a_damaged_tokenizer_is_explained(tmp_path):
    (write_tiny_siglip(tmp_path) / "tokenizer.json").write_text("{")
    with pytest.raises(BackboneUnavailable, match="could not be read as a text model"):
        load_reader(tmp_path)
