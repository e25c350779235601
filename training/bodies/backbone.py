"""A network together with the input that it expects."""

from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


@dataclass(frozen=True)
class BackboneSpec:
    """All that is needed to rebuild a backbone, apart from its weights."""

    name: str
    family: str  # One that `training.bodies.families.rebuild` knows.
    image_size: int
    config: dict[str, Any] = field(default_factory=dict)
    mean: tuple[float, ...] = IMAGENET_MEAN
    std: tuple[float, ...] = IMAGENET_STD
    working_size: int | None = None  # Some nets resize their input to this.

    @property
    def pretrained(self) -> bool:
        return self.family != "scratch"


class Backbone(nn.Module):
    """Images [B, 3, S, S] with values in 0..1 to features [B, D]."""

    mean: Tensor
    std: Tensor

    def __init__(self, spec: BackboneSpec, net: nn.Module) -> None:
        super().__init__()
        self.spec = spec
        self.net = net
        self.register_buffer("mean", torch.tensor(spec.mean).view(1, -1, 1, 1), persistent=False)
        self.register_buffer("std", torch.tensor(spec.std).view(1, -1, 1, 1), persistent=False)
        self.eval()
        with torch.no_grad():
            blank = torch.zeros(1, 3, self.working_size, self.working_size)
            self.feature_dim: int = self(blank).shape[1]

    @property
    def image_size(self) -> int:
        return self.spec.image_size

    @property
    def working_size(self) -> int:
        return self.spec.working_size or self.spec.image_size

    @property
    def device(self) -> torch.device:
        return self.mean.device

    def forward(self, images: Tensor) -> Tensor:
        return self.net((resize(images, self.working_size) - self.mean) / self.std)


def to_unit_range(pixels: Tensor) -> Tensor:
    """uint8 [B, S, S, C] to float32 [B, C, S, S] in 0..1, channels-last in memory."""
    return pixels.permute(0, 3, 1, 2).float().div_(255)


def resize(images: Tensor, size: int) -> Tensor:
    """[B, C, S, S] to [B, C, size, size]."""
    if images.shape[-1] == size:
        return images
    return nn.functional.interpolate(images, size=(size, size), mode="bilinear", antialias=True)
