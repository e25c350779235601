import json
import socket

import huggingface_hub.constants  # The package does not load this module until it needs it.
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from training.bodies import hub
from training.bodies.backbone import to_unit_range
from training.bodies.loading import WEIGHTS_FILE, from_files, load_backbone, save_backbone, to_files
from training.bodies.names import FROM_SCRATCH, BackboneUnavailable
from training.embedding import embed

CPU = torch.device("cpu")
PIXELS = np.random.default_rng(0).integers(0, 256, (2, 28, 28, 3), dtype=np.uint8)
IMAGES = to_unit_range(torch.tensor(PIXELS))
SMALL_TRANSFORMER = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


def assert_survives_saving(backbone, folder):
    save_backbone(backbone, folder)
    assert {file.suffix for file in folder.iterdir()} == {".json", ".safetensors"}
    again = load_backbone(folder, image_size=99, device=CPU, seed=5)
    assert again.image_size == 28
    np.testing.assert_array_equal(embed(again, PIXELS), embed(backbone, PIXELS))


def standardised(backbone):
    return (IMAGES - backbone.mean) / backbone.std


@pytest.fixture(autouse=True)
def _same_weights():
    torch.manual_seed(0)  # pytest-randomly leaves it as the last test did.


@pytest.fixture
def dinov2(tmp_path):
    transformers = pytest.importorskip("transformers")
    model = transformers.Dinov2Model(transformers.Dinov2Config(image_size=70, **SMALL_TRANSFORMER))
    for parameter in model.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    model.save_pretrained(tmp_path / "dinov2")
    return model.eval(), tmp_path / "dinov2"


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def silent_hub(monkeypatch):
    """A hub that takes connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: url)
        monkeypatch.setattr(hub, "REACH_SECONDS", 0.1)
        yield


@pytest.mark.parametrize("name", FROM_SCRATCH)
def test_a_net_from_scratch_survives_saving(name, tmp_path):
    assert_survives_saving(load_backbone(name, 28, CPU), tmp_path)


def test_a_net_from_scratch_depends_only_on_its_seed():
    state = torch.get_rng_state()
    first, second, other = (embed(load_backbone("tiny", 28, seed=n), PIXELS) for n in (0, 0, 1))
    assert np.array_equal(first, second)
    assert not np.array_equal(first, other)
    assert torch.equal(torch.get_rng_state(), state)


def test_dinov2_equals_the_transformers_library(dinov2, tmp_path):
    model, folder = dinov2
    backbone = load_backbone(folder, 28, CPU)
    tokens = model(pixel_values=standardised(backbone)).last_hidden_state
    expected = torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)
    assert backbone.spec.family == "dinov2"
    torch.testing.assert_close(backbone(IMAGES), expected, atol=1e-4, rtol=1e-4)
    np.testing.assert_allclose(embed(backbone, PIXELS, exact=True), expected.detach(), atol=1e-4)
    assert_survives_saving(backbone, tmp_path / "saved")


def test_dinov2_takes_a_size_that_is_not_a_whole_number_of_patches(dinov2):
    backbone = load_backbone(dinov2[1], 20)
    assert embed(backbone, PIXELS[:, :20, :20]).shape == (2, 32)


def test_a_timm_model_gives_the_features_before_its_classifier(tmp_path):
    import timm

    model = timm.create_model("test_resnet").eval()
    save_file(model.state_dict(), tmp_path / "model.safetensors")
    config = {"architecture": "test_resnet", "pretrained_cfg": model.pretrained_cfg}
    (tmp_path / "config.json").write_text(json.dumps(config))
    backbone = load_backbone(tmp_path, 28, CPU)
    expected = model.forward_head(model.forward_features(standardised(backbone)), pre_logits=True)
    torch.testing.assert_close(backbone(IMAGES), expected, atol=1e-4, rtol=1e-4)
    assert_survives_saving(backbone, tmp_path / "saved")


def test_a_torchvision_model_loads_from_its_cache(monkeypatch, tmp_path):
    from torchvision import models

    name = "shufflenet_v2_x0_5"
    model, file = models.get_model(name), models.get_model_weights(name).DEFAULT.url.split("/")[-1]
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    (tmp_path / "hub/checkpoints").mkdir(parents=True)
    torch.save(model.state_dict(), tmp_path / "hub/checkpoints" / file)
    backbone = load_backbone(f"torchvision/{name}", 28, CPU)
    assert backbone.feature_dim == 1024
    assert torch.equal(backbone.net.conv1[0].weight, model.conv1[0].weight)
    assert_survives_saving(backbone, tmp_path / "saved")


@pytest.mark.parametrize("name", ["googlenet", "inception_v3", "maxvit_t"])
def test_a_torchvision_model_that_its_weights_shape_survives_saving(name, monkeypatch):
    from torchvision import models

    made_up = models.get_model(name, **({} if name == "maxvit_t" else {"init_weights": False}))
    monkeypatch.setattr(models.WeightsEnum, "get_state_dict", lambda *_, **__: made_up.state_dict())
    backbone = load_backbone(f"torchvision/{name}", 96, CPU)
    again, images = from_files(to_files(backbone)), torch.rand(2, 3, 96, 96)
    assert torch.equal(again.eval()(images), backbone.eval()(images))
    assert getattr(again.net, "transform_input", True)


def test_cached_weights_need_no_hub(dinov2, cache, silent_hub):
    repository, commit = cache / "models--facebook--dinov2-small", "a" * 40
    (repository / "refs").mkdir(parents=True)
    (repository / "snapshots").mkdir()
    (repository / "refs/main").write_text(commit)
    dinov2[1].rename(repository / "snapshots" / commit)
    assert load_backbone("facebook/dinov2-small", 28).feature_dim == 32


def test_without_a_hub_or_a_cache_it_says_what_to_do(cache, silent_hub):
    with pytest.raises(BackboneUnavailable, match="Connect to the internet once"):
        load_backbone("someone/dino")


@pytest.mark.parametrize(
    ("source", "words"),
    [("/no/such/folder", "neither a folder nor"), ("torchvision/banana", "no image classifier")],
)
def test_a_wrong_name_is_explained(source, words, cache, silent_hub):
    with pytest.raises(BackboneUnavailable, match=words):
        load_backbone(source)


def test_an_empty_or_damaged_folder_is_explained(tmp_path):
    with pytest.raises(BackboneUnavailable, match=r"config\.json"):
        load_backbone(tmp_path)
    save_backbone(load_backbone("tiny"), tmp_path)
    (tmp_path / WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(BackboneUnavailable, match="could not be read"):
        load_backbone(tmp_path)
