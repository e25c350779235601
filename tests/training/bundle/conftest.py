import numpy as np
import pytest
import torch
from PIL import Image

from training.bodies.loading import load_backbone
from training.bundle import Classifier
from training.bundle.readout import Readout
from training.embedding import embed
from training.learning.arrays import unit
from training.learning.feature_map import FeatureMap
from training.learning.model import QuickModel

COLOURS = [(200, 40, 40), (70, 190, 60), (90, 50, 170), (230, 220, 40)]


@pytest.fixture(scope="session")
def swatches():
    """120 noisy squares, which take the four colours in turn."""
    rng = np.random.default_rng(0)
    shades = np.tile(COLOURS, (30, 1)) + rng.normal(0, 8, (120, 3))
    return rng.normal(shades[:, None, None], 10, (120, 16, 16, 3)).clip(0, 255).astype(np.uint8)


@pytest.fixture(scope="session")
def classifier_on(swatches):
    return lambda source: _classifier(load_backbone(source, 16, torch.device("cpu")), swatches)


@pytest.fixture(scope="session")
def classifier(classifier_on):
    return classifier_on("tiny")


def _classifier(backbone, swatches):
    """Nearest class mean, where blue was merged into red and yellow was removed."""
    features = embed(backbone, swatches)
    mapping = FeatureMap.learn(features[:40], np.random.default_rng(0))
    centres = unit(mapping.apply(features[:40]).reshape(10, 4, -1).mean(axis=0))
    model = QuickModel(**vars(mapping), weight=4 * centres, bias=np.zeros(4, "f"), class_count=4)
    readout = Readout.of(model, ["rød", "green", "rød", None], features[:40])
    return Classifier(backbone, readout.calibrated(features[40:], [None] * 80, 0.9), {"version": 7})


@pytest.fixture
def green_file(tmp_path, swatches):
    Image.fromarray(swatches[1]).resize((40, 30)).save(tmp_path / "green.png")
    return tmp_path / "green.png"
