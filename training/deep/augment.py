"""Random changes to a whole batch at once, on the device that holds it."""

import math
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from training.devices import training_layout


@dataclass(frozen=True)
class Augmentation:
    """The most that an image may change. The default changes nothing."""

    shift: float = 0.0  # Share of the side.
    zoom: float = 0.0  # Each axis is scaled by up to exp(±zoom).
    degrees: float = 0.0
    shear: float = 0.0
    light: float = 0.0  # Brightness and contrast. Hue is left alone, as it often is the class.
    flips: bool = False  # Left to right.

    def __call__(self, images: Tensor, rng: np.random.Generator) -> Tensor:
        """[B, C, S, S] in 0..1 to the same, each image changed in its own way."""
        if self == Augmentation():
            return images.contiguous(memory_format=training_layout(images.device))
        matrices = torch.from_numpy(self._matrices(len(images), rng)).to(images)
        grid = functional.affine_grid(matrices, list(images.shape), align_corners=False)
        # MPS has no "border" padding.
        padding = "reflection" if images.device.type == "mps" else "border"
        images = functional.grid_sample(images, grid, padding_mode=padding, align_corners=False)
        if self.light:
            draws = rng.uniform(-self.light, self.light, (2, len(images), 1, 1, 1))
            contrast, brightness = torch.from_numpy(draws).to(images)
            images = ((images - 0.5) * (1 + contrast) + 0.5 + brightness / 2).clamp_(0, 1)
        return images.contiguous(memory_format=training_layout(images.device))

    def _matrices(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Affine maps [B, 2, 3] from output to input coordinates, which run from -1 to 1."""
        turn, shear, zoom_x, zoom_y, shift_x, shift_y = rng.uniform(-1, 1, (6, count))
        cos, sin = (
            np.cos(turn * math.radians(self.degrees)),
            np.sin(turn * math.radians(self.degrees)),
        )
        mirror = rng.choice([-1, 1], count) if self.flips else 1
        x, y = np.exp(zoom_x * self.zoom) * mirror, np.exp(zoom_y * self.zoom)
        rows = [
            [x * cos, y * (shear * self.shear * cos - sin), 2 * self.shift * shift_x],
            [x * sin, y * (shear * self.shear * sin + cos), 2 * self.shift * shift_y],
        ]
        return np.array(rows, dtype=np.float32).transpose(2, 0, 1)
