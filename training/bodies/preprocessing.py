"""What a hub model's image processor does to pixels."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from training.bodies.backbone import IMAGENET_MEAN, IMAGENET_STD
from training.bodies.hub import OFFICIAL_DINOV2, PREPROCESSING, PROCESSOR, read_config
from training.bodies.names import BackboneUnavailable
from training.bodies.towers import quiet_transformers

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Preprocessing:
    """The mean and deviation are for pixels in 0..1."""

    mean: tuple[float, ...]
    std: tuple[float, ...]
    size: int | None


DINOV2 = Preprocessing(IMAGENET_MEAN, IMAGENET_STD, 224)  # As its makers publish it.


def read_preprocessing(name: str, folder: Path) -> Preprocessing:
    settings = _written_settings(folder)
    if settings is None:
        return _without_settings(name, folder)
    if settings.get("do_normalize", True) and not {"image_mean", "image_std"} <= settings.keys():
        with quiet_transformers() as transformers:  # Only the processor's class knows its defaults.
            processor = transformers.AutoImageProcessor.from_pretrained(
                folder, trust_remote_code=False
            )
        settings = processor.to_dict()
    if settings.get("do_flip_channel_order"):
        raise ValueError("it takes its colours in the order blue, green, red")
    return Preprocessing(*_normalisation(settings), _size(settings))


def _written_settings(folder: Path) -> dict[str, Any] | None:
    # transformers 5 saves a two-tower model's settings inside its processor's, and prefers those.
    if (folder / PROCESSOR).is_file():
        settings = json.loads((folder / PROCESSOR).read_bytes())
        if "image_processor" in settings:
            return settings["image_processor"]
    file = folder / PREPROCESSING
    return json.loads(file.read_bytes()) if file.is_file() else None


def _without_settings(name: str, folder: Path) -> Preprocessing:
    if name in OFFICIAL_DINOV2:
        return DINOV2
    if read_config(folder).get("model_type") == "dinov2":
        logger.warning(
            "“%s” has no %s, so it gets the mean and deviation of the original DINOv2. "
            "Add that file if it was trained with others.",
            *(name, PREPROCESSING),
        )
        return DINOV2
    raise BackboneUnavailable(
        f"“{name}” has no {PREPROCESSING}, which says how it wants its pixels scaled. Copy that "
        f"file into {folder} from the model's makers, or choose another model."
    )


def _normalisation(settings: dict[str, Any]) -> tuple[tuple[float, ...], tuple[float, ...]]:
    mean, std = np.zeros(3), np.ones(3)
    if settings.get("do_normalize", "image_mean" in settings):
        mean, std = mean + settings["image_mean"], std * settings["image_std"]
    # EfficientNet's processor has these two further steps.
    if settings.get("rescale_offset"):
        mean += 1
    if settings.get("include_top"):
        std *= settings["image_std"]
    factor = settings.get("rescale_factor", 1 / 255) if settings.get("do_rescale", True) else 1
    white = round(255 * factor, 9)
    return tuple((mean / white).tolist()), tuple((std / white).tolist())


def _size(settings: dict[str, Any]) -> int | None:
    cropped = settings.get("do_center_crop", True) and settings.get("crop_size")
    size = cropped or settings.get("size")
    if isinstance(size, dict):
        return size.get("height") or size.get("shortest_edge")
    return size[0] if isinstance(size, list) else size
