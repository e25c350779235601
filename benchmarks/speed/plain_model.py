"""What the plain loops share: hub models as `transformers` gives them, and a sample of files."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from training.bodies.backbone import IMAGENET_MEAN, IMAGENET_STD
from training.bodies.hub import model_folder
from training.bodies.names import DEFAULT_BACKBONE, STRONG_BACKBONE
from training.bodies.towers import quiet_transformers
from training.imaging.decoder import has_image_suffix

NORMALISE = list(IMAGENET_MEAN), list(IMAGENET_STD)


class HubDinov2(nn.Module):
    """Normalised images to the class token beside the mean patch token, as SameKind uses."""

    def __init__(self) -> None:
        super().__init__()
        self.net = _from_hub(DEFAULT_BACKBONE)

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.net(pixel_values=images).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)


class HubSiglip(nn.Module):
    """Normalised images to the image tower's pooled output."""

    def __init__(self) -> None:
        super().__init__()
        self.net = _from_hub(STRONG_BACKBONE).vision_model

    def forward(self, images: Tensor) -> Tensor:
        return self.net(pixel_values=images).pooler_output


def _from_hub(name: str) -> Any:
    with quiet_transformers() as transformers:
        return transformers.AutoModel.from_pretrained(
            model_folder(name), attn_implementation="sdpa", dtype=torch.float32
        )


def sample_files(folder: Path, count: int) -> tuple[list[Path], np.ndarray]:
    """Up to `count` image files in a random order, and the number of each one's folder."""
    files = sorted(path for path in folder.rglob("*") if has_image_suffix(path.name))
    files = [files[row] for row in np.random.default_rng(0).permutation(len(files))[:count]]
    return files, np.unique([str(file.parent) for file in files], return_inverse=True)[1]
