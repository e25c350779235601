"""Loading a backbone by name or folder, and saving one."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import torch
from safetensors.torch import load, save

from training.bodies.backbone import Backbone, BackboneSpec
from training.bodies.families import BUILDERS, rebuild, stored_weights
from training.bodies.names import (
    DEFAULT_BACKBONE,
    DEFAULT_IMAGE_SIZE,
    FROM_SCRATCH,
    TORCHVISION,
    BackboneUnavailable,
)
from training.bodies.scratch import WORKING_SIZES
from training.devices import best_device

SPEC_FILE, WEIGHTS_FILE = FILES = ("backbone.json", "backbone.safetensors")


def load_backbone(
    source: str | Path = DEFAULT_BACKBONE,
    image_size: int | None = DEFAULT_IMAGE_SIZE,
    device: torch.device | None = None,
    seed: int = 0,
) -> Backbone:
    """A backbone in evaluation mode, on `device` or else the best one.

    `source` is a from-scratch net (drawn from `seed`), a hub name, `torchvision/NAME`, a folder
    laid out like a hub model, or a folder from `save_backbone`, which keeps its own image size.
    An `image_size` of None means the model's own. Raises `BackboneUnavailable`.
    """
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        try:
            backbone = _load(str(source), image_size)
        except BackboneUnavailable:
            raise
        except Exception as error:  # Each library that reads models has errors of its own.
            size = f" at {image_size} px" if image_size else ""
            raise BackboneUnavailable(
                f"“{source}” could not be read as an image model{size}: {error}"
            ) from error
    return backbone.to(device or best_device())


def save_backbone(backbone: Backbone, folder: str | Path) -> None:
    """Write a folder that `load_backbone` reads with no network."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in to_files(backbone).items():
        (folder / name).write_bytes(content)


def to_files(backbone: Backbone) -> dict[str, bytes]:
    """What `save_backbone` writes, by file name."""
    spec = json.dumps(asdict(backbone.spec), indent=2)
    return {WEIGHTS_FILE: save(stored_weights(backbone.net)), SPEC_FILE: spec.encode()}


def from_files(files: Mapping[str, bytes]) -> Backbone:
    """The reverse of `to_files`, on the CPU."""
    fields = json.loads(files[SPEC_FILE])
    spec = BackboneSpec(**fields | {"mean": tuple(fields["mean"]), "std": tuple(fields["std"])})
    with torch.random.fork_rng(devices=[]):
        return Backbone(spec, rebuild(spec, load(files[WEIGHTS_FILE])))


def _load(source: str, image_size: int | None) -> Backbone:
    if source in FROM_SCRATCH:
        middle, size = (0.5, 0.5, 0.5), image_size or DEFAULT_IMAGE_SIZE
        spec = BackboneSpec(source, "scratch", size, {}, middle, middle, WORKING_SIZES[source])
        return Backbone(spec, BUILDERS["scratch"](spec))
    folder = Path(source).expanduser()
    if (folder / SPEC_FILE).is_file():
        return from_files({name: (folder / name).read_bytes() for name in FILES})

    from training.bodies import hub, pretrained  # Only these need the hub's client.

    if folder.is_dir():
        return pretrained.from_hub_folder(folder.name, folder, image_size)
    if source.startswith(TORCHVISION):
        return pretrained.from_torchvision(source, image_size)
    return pretrained.from_hub_folder(source, hub.model_folder(source), image_size)
