"""Bodies that SameKind 0.1.0 stored: see first_release/record.py."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load

from training.bodies import first_token
from training.bodies.loading import FILES, WEIGHTS_FILE, from_files, to_files
from training.embedding import embed

FOLDER = Path(__file__).parent / "first_release"
NAMES = [
    *("vit", "deit", "ijepa", "beit", "beit-shared-bias", "swin", "siglip", "clip"),
    *("dinov2", "dinov2-giant", "dinov2-registers", "resnet"),
]


def read(version, path):
    with zipfile.ZipFile(FOLDER / f"transformers-{version}.zip") as archive:
        content = archive.read(path)
    return np.load(io.BytesIO(content)) if path.endswith(".npy") else content


def stored(version, name):
    return {file: read(version, f"{name}/{file}") for file in FILES}


@pytest.mark.parametrize("version", ["5.0", "5.27"])
@pytest.mark.parametrize("name", NAMES)
def test_it_gives_the_features_that_it_gave(name, version):
    backbone = from_files(stored(version, name))
    for body in (backbone, from_files(to_files(backbone))):
        features = embed(body, read(version, "pixels.npy"), exact=True)
        np.testing.assert_allclose(features, read(version, f"{name}/features.npy"), atol=1e-5)


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"dinov2"}))
def test_the_library_is_given_only_the_names_of_checkpoints(name, monkeypatch):
    """Those are the names that it will still convert after it renames its parameters again."""
    load_tower, given = first_token.load_tower, set()
    monkeypatch.setattr(
        first_token,
        "load_tower",
        lambda settings, weights: given.update(weights) or load_tower(settings, weights),
    )
    from_files(stored("5.27", name))
    published = {key.removeprefix("model.") for key in load(stored("5.0", name)[WEIGHTS_FILE])}
    assert given == {key for key in published if not key.endswith("relative_position_index")}
