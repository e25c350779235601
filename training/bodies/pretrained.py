"""Reading other people's checkpoints: DINOv2, timm, torchvision and `transformers` models."""

import socket
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from training.bodies import dinov2, pooled
from training.bodies.backbone import Backbone, BackboneSpec
from training.bodies.families import BUILDERS, drop_classifier
from training.bodies.hub import REACH_SECONDS, WEIGHTS, download_failed, read_config
from training.bodies.names import DEFAULT_IMAGE_SIZE, TORCHVISION, BackboneUnavailable
from training.bodies.preprocessing import read_preprocessing


def from_hub_folder(name: str, folder: Path, image_size: int | None) -> Backbone:
    """Read a folder laid out like a model on the Hugging Face hub."""
    config = read_config(folder)
    if "architecture" in config:
        return _from_timm(name, folder, config, image_size)
    if dinov2.supports(config):
        return _from_dinov2(name, folder, config, image_size)
    model = pooled.read_image_tower(name, folder)
    given, fixed_size = read_preprocessing(name, folder), pooled.fixed_size(model)
    size = image_size or fixed_size or given.size or DEFAULT_IMAGE_SIZE
    working_size = fixed_size or _whole_patches(size, pooled.patch_size(model))
    net = pooled.Pooled(model, pooled.choose_pooling(model, working_size))
    spec = BackboneSpec(
        name, pooled.FAMILY, size, net.description(), given.mean, given.std, working_size
    )
    return Backbone(spec, net)


def from_torchvision(name: str, image_size: int | None) -> Backbone:
    """`torchvision/NAME`, with its default ImageNet weights."""
    from torchvision import models

    architecture = name.removeprefix(TORCHVISION)
    if architecture not in models.list_models(models):
        raise BackboneUnavailable(f"torchvision has no image classifier called “{architecture}”.")
    weights = models.get_model_weights(architecture)["DEFAULT"]
    timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(2 * REACH_SECONDS)  # torch.hub's downloads have none of their own.
    try:
        net = drop_classifier(models.get_model(architecture, weights=weights, progress=False))
    except OSError as error:
        raise download_failed(name, error) from error
    finally:
        socket.setdefaulttimeout(timeout)
    # torchvision takes these from the weights, and a saved body is rebuilt without them.
    arguments: dict[str, int] = {}
    fixed_size = weights.meta["min_size"][0] if architecture.startswith(("vit", "maxvit")) else None
    if fixed_size and architecture.startswith("vit"):
        arguments = {"image_size": fixed_size}
    if architecture in ("googlenet", "inception_v3"):
        arguments = {"transform_input": True, "aux_logits": False, "init_weights": False}
        net.AuxLogits = None  # type: ignore[assignment]
        net.aux_logits = False  # type: ignore[assignment]
    config = {"architecture": architecture, "arguments": arguments}
    size = image_size or weights.transforms().crop_size[0]
    return Backbone(BackboneSpec(name, "torchvision", size, config, working_size=fixed_size), net)


def _from_dinov2(
    name: str, folder: Path, config: dict[str, Any], image_size: int | None
) -> Backbone:
    given = read_preprocessing(name, folder)
    config = {key: config[key] for key in dinov2.CONFIG_KEYS}
    size = image_size or given.size or DEFAULT_IMAGE_SIZE
    working_size = _whole_patches(size, config["patch_size"])
    grid = working_size // config["patch_size"]
    spec = BackboneSpec(name, "dinov2", size, config, given.mean, given.std, working_size)
    with torch.device("meta"):  # Skips drawing random weights that are about to be replaced.
        net = BUILDERS["dinov2"](spec)
    weights = dinov2.from_hub_weights(
        load_file(folder / WEIGHTS), config["num_hidden_layers"], grid
    )
    net.load_state_dict(weights, assign=True)
    return Backbone(spec, net)


def _from_timm(name: str, folder: Path, config: dict[str, Any], image_size: int | None) -> Backbone:
    settings = config.get("pretrained_cfg", config)
    arguments = dict(config.get("model_args", {}))
    arguments.pop("num_classes", None)
    if config.get("global_pool"):
        arguments["global_pool"] = config["global_pool"]
    spec = BackboneSpec(
        name,
        "timm",
        image_size or settings["input_size"][-1],
        {"architecture": config["architecture"], "arguments": arguments},
        mean=tuple(settings["mean"]),
        std=tuple(settings["std"]),
        working_size=settings["input_size"][-1] if settings.get("fixed_input_size") else None,
    )
    net = BUILDERS["timm"](spec)
    weights = load_file(folder / WEIGHTS)
    net.load_state_dict({key: weights[key] for key in net.state_dict()})  # Less the classifier.
    return Backbone(spec, net)


def _whole_patches(size: int, patch: int) -> int:
    return max(1, round(size / patch)) * patch
