import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from training.bodies.backbone import IMAGENET_MEAN, to_unit_range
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
    assert load_backbone(tmp_path, None).image_size == model.pretrained_cfg["input_size"][-1]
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
    assert load_backbone(f"torchvision/{name}", None).image_size == 224
    assert torch.equal(backbone.net.conv1[0].weight, model.conv1[0].weight)
    assert_survives_saving(backbone, tmp_path / "saved")


@pytest.mark.parametrize("name", ["googlenet", "inception_v3", "maxvit_t"])
@pytest.mark.slow
def test_a_torchvision_model_that_its_weights_shape_survives_saving(name, monkeypatch):
    from torchvision import models

    made_up = models.get_model(name, **({} if name == "maxvit_t" else {"init_weights": False}))
    monkeypatch.setattr(models.WeightsEnum, "get_state_dict", lambda *_, **__: made_up.state_dict())
    backbone = load_backbone(f"torchvision/{name}", 96, CPU)
    again, images = from_files(to_files(backbone)), torch.rand(2, 3, 96, 96)
    assert torch.equal(again.eval()(images), backbone.eval()(images))
    assert getattr(again.net, "transform_input", True)


def test_a_wrong_torchvision_name_is_explained():
    with pytest.raises(BackboneUnavailable, match="no image classifier"):
        load_backbone("torchvision/banana")


def test_no_size_means_the_models_own(dinov2, tmp_path):
    (dinov2[1] / "preprocessor_config.json").write_text(
        '{"image_mean": 0.5, "image_std": 0.5, "size": 50, "crop_size": 42}'
    )
    save_backbone(load_backbone("tiny", 20), tmp_path / "saved")
    sizes = {dinov2[1]: 42, tmp_path / "saved": 20, "tiny": 112}
    assert {source: load_backbone(source, None).image_size for source in sizes} == sizes
    assert load_backbone(dinov2[1]).image_size == 112


def test_a_dinov2_folder_without_preprocessing_is_told_what_it_gets(dinov2, caplog):
    assert load_backbone(dinov2[1], 28).spec.mean == IMAGENET_MEAN
    assert "no preprocessor_config.json" in caplog.text


def test_an_empty_or_damaged_folder_is_explained(tmp_path):
    with pytest.raises(BackboneUnavailable, match=r"config\.json"):
        load_backbone(tmp_path)
    save_backbone(load_backbone("tiny"), tmp_path)
    (tmp_path / WEIGHTS_FILE).write_bytes(b"cut short")
    with pytest.raises(BackboneUnavailable, match="could not be read"):
        load_backbone(tmp_path)
