import threading

import numpy as np
import pytest
import torch

from tests.tiny_models import write_tiny_siglip
from training import devices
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


@pytest.fixture
def four_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(before)


def threads_of_a_new_thread():
    seen = []
    thread = threading.Thread(target=lambda: seen.append(torch.get_num_threads()))
    thread.start()
    thread.join()
    return seen[0]


@pytest.mark.parametrize(("count", "each"), [(21, 1), (2, 2), (1, 4)])
def test_batches_share_out_the_threads_and_give_them_back(four_threads, count, each):
    backbone, seen = load_backbone("tiny", 20, torch.device("cpu")), set()
    expected = np.concatenate([embed(backbone, image[None]) for image in PIXELS[:count]])
    backbone.register_forward_hook(lambda *_: seen.add(torch.get_num_threads()))
    np.testing.assert_allclose(embed(backbone, PIXELS[:count]), expected, atol=1e-5)
    assert seen == {each}
    assert torch.get_num_threads() == threads_of_a_new_thread() == 4


@pytest.mark.parametrize("words", ["can't allocate memory", "shapes differ"])
def test_a_failure_in_one_batch_is_not_lost(four_threads, words):
    def fail_if_large(module, inputs, output):
        if len(output) > 2:
            raise RuntimeError(words)

    backbone = load_backbone("tiny", 20, torch.device("cpu"))
    expected = embed(backbone, PIXELS)
    backbone.register_forward_hook(fail_if_large)
    if "memory" in words:
        np.testing.assert_allclose(embed(backbone, PIXELS), expected, atol=1e-5)
    else:
        with pytest.raises(RuntimeError, match=words):
            embed(backbone, PIXELS)
    assert threads_of_a_new_thread() == 4


def test_siglip_runs_on_a_16_bit_copy_of_its_present_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(devices, "fast_dtype", lambda device_type: torch.bfloat16)
    backbone, seen = load_backbone(write_tiny_siglip(tmp_path), 20, torch.device("cpu")), set()
    backbone.net.register_forward_hook(lambda net, *_: seen.add(net.model.dtype))
    exact = embed(backbone, PIXELS, exact=True)
    assert seen == {torch.float32}
    np.testing.assert_allclose(embed(backbone, PIXELS), exact, atol=0.05)
    assert torch.bfloat16 in seen
    assert {weights.dtype for weights in backbone.parameters()} == {torch.float32}
    *_, last_bias = backbone.parameters()
    last_bias.data += 1
    np.testing.assert_allclose(embed(backbone, PIXELS), exact + 1, atol=0.05)
