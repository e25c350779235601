"""Loading a backbone by name or folder, and saving one."""

import json
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from training.bodies.backbone import Backbone, BackboneSpec
from training.bodies.families import BUILDERS
from training.bodies.names import (
    DEFAULT_BACKBONE,
    DEFAULT_IMAGE_SIZE,
    FROM_SCRATCH,
    BackboneUnavailable,
)
from training.bodies.scratch import WORKING_SIZES
from training.devices import best_device

SPEC_FILE, WEIGHTS_FILE = "backbone.json", "backbone.safetensors"


def load_backbone(
    source: str | Path = DEFAULT_BACKBONE,
    image_size: int = DEFAULT_IMAGE_SIZE,
    device: torch.device | None = None,
    seed: int = 0,
) -> Backbone:
    """A backbone in evaluation mode, on `device` or else the best one.

    `source` is a from-scratch net (drawn from `seed`), a hub name, `torchvision/NAME`, a folder
    laid out like a hub model, or a folder from `save_backbone`, which keeps its own image size.
    Raises `BackboneUnavailable`.
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        try:
            backbone = _load(str(source), image_size)
        except (
            OSError,
            ValueError,
            LookupError,
            TypeError,
            RuntimeError,
            SafetensorError,
        ) as error:
            raise BackboneUnavailable(
                f"“{source}” could not be read as an image model at {image_size} px: {error}"
            ) from error
    return backbone.to(device or best_device())


def save_backbone(backbone: Backbone, folder: str | Path) -> None:
    """Write a folder that `load_backbone` reads with no network."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    weights = {key: value.cpu().contiguous() for key, value in backbone.net.state_dict().items()}
    save_file(weights, folder / WEIGHTS_FILE)
    (folder / SPEC_FILE).write_text(json.dumps(asdict(backbone.spec), indent=2), encoding="utf-8")


def _load(source: str, image_size: int) -> Backbone:
    if source in FROM_SCRATCH:
        middle = (0.5, 0.5, 0.5)
        spec = BackboneSpec(
            source, "scratch", image_size, {}, middle, middle, WORKING_SIZES[source]
        )
        return Backbone(spec, BUILDERS["scratch"](spec))
    folder = Path(source).expanduser()
    if (folder / SPEC_FILE).is_file():
        return _load_saved(folder)

    from training.bodies import hub, pretrained  # Only these need the hub's client.

    if folder.is_dir():
        return pretrained.from_hub_folder(folder.name, folder, image_size)
    if source.startswith("torchvision/"):
        return pretrained.from_torchvision(source, image_size)
    return pretrained.from_hub_folder(source, hub.model_folder(source), image_size)


def _load_saved(folder: Path) -> Backbone:
    fields = json.loads((folder / SPEC_FILE).read_text(encoding="utf-8"))
    spec = BackboneSpec(**fields | {"mean": tuple(fields["mean"]), "std": tuple(fields["std"])})
    net = BUILDERS[spec.family](spec)
    net.load_state_dict(load_file(folder / WEIGHTS_FILE))
    return Backbone(spec, net)
