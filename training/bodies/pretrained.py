"""Reading other people's checkpoints: DINOv2, timm, torchvision and `transformers` models."""

import json
import socket
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from training.bodies import dinov2
from training.bodies.backbone import Backbone, BackboneSpec
from training.bodies.families import (
    BUILDERS,
    Pooled,
    drop_classifier,
    import_transformers,
)
from training.bodies.hub import (
    CONFIG,
    PREPROCESSING,
    REACH_SECONDS,
    WEIGHTS,
    download_failed,
)
from training.bodies.names import BackboneUnavailable


def from_hub_folder(name: str, folder: Path, image_size: int) -> Backbone:
    """Read a folder laid out like a model on the Hugging Face hub."""
    config = json.loads((folder / CONFIG).read_text(encoding="utf-8"))
    if "architecture" in config:
        return _from_timm(name, folder, config, image_size)
    spec = BackboneSpec(name, "transformers", image_size, config, **_normalisation(folder))
    if dinov2.supports(config):
        return _from_dinov2(spec, folder)
    model = import_transformers().AutoModel.from_pretrained(
        folder, use_safetensors=True, trust_remote_code=False
    )
    # Most transformers accept only the size that they were trained at.
    return Backbone(replace(spec, working_size=config.get("image_size")), Pooled(model.float()))


def from_torchvision(name: str, image_size: int) -> Backbone:
    """`torchvision/NAME`, with its default ImageNet weights."""
    from torchvision import models

    architecture = name.removeprefix("torchvision/")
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
    return Backbone(
        BackboneSpec(name, "torchvision", image_size, config, working_size=fixed_size),
        net,
    )


def _from_dinov2(spec: BackboneSpec, folder: Path) -> Backbone:
    config = {key: spec.config[key] for key in dinov2.CONFIG_KEYS}
    patch = config["patch_size"]
    grid = max(1, round(spec.image_size / patch))
    spec = replace(spec, family="dinov2", config=config, working_size=grid * patch)
    with torch.device("meta"):  # Skips drawing random weights that are about to be replaced.
        net = BUILDERS["dinov2"](spec)
    weights = dinov2.from_hub_weights(
        load_file(folder / WEIGHTS), config["num_hidden_layers"], grid
    )
    net.load_state_dict(weights, assign=True)
    return Backbone(spec, net)


def _from_timm(name: str, folder: Path, config: dict[str, Any], image_size: int) -> Backbone:
    settings = config.get("pretrained_cfg", config)
    arguments = dict(config.get("model_args", {}))
    arguments.pop("num_classes", None)
    if config.get("global_pool"):
        arguments["global_pool"] = config["global_pool"]
    spec = BackboneSpec(
        name,
        "timm",
        image_size,
        {"architecture": config["architecture"], "arguments": arguments},
        mean=tuple(settings["mean"]),
        std=tuple(settings["std"]),
        working_size=settings["input_size"][-1] if settings.get("fixed_input_size") else None,
    )
    net = BUILDERS["timm"](spec)
    weights = load_file(folder / WEIGHTS)
    net.load_state_dict({key: weights[key] for key in net.state_dict()})  # Less the classifier.
    return Backbone(spec, net)


def _normalisation(folder: Path) -> dict[str, Any]:
    file = folder / PREPROCESSING
    settings = json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}
    return {
        key: tuple(settings[f"image_{key}"])
        for key in ("mean", "std")
        if f"image_{key}" in settings
    }
