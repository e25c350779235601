import numpy as np
import pytest

from training.bodies.loading import load_backbone
from training.embedding import embed

PIXELS = np.random.default_rng(0).integers(0, 256, (21, 20, 20, 3), dtype=np.uint8)


@pytest.mark.parametrize("name", ["tiny", "small-convnet"])
def test_an_image_has_the_same_features_in_any_batch(name):
    backbone = load_backbone(name, 20).train()
    together, alone = embed(backbone, PIXELS), embed(backbone, PIXELS[-1:])
    assert (together.shape, together.dtype) == ((21, backbone.feature_dim), np.float32)
    np.testing.assert_allclose(together[-1:], alone, atol=1e-3)


def test_no_images_give_no_rows():
    assert embed(load_backbone("tiny", 20), PIXELS[:0]).shape == (0, 128)


@pytest.mark.parametrize("pixels", [PIXELS / 255, PIXELS[..., 0], PIXELS[:, :10]])
def test_refuses_pixels_of_another_type_or_shape(pixels):
    with pytest.raises(ValueError, match=r"\[N, 20, 20, 3\]"):
        embed(load_backbone("tiny", 20), pixels)
