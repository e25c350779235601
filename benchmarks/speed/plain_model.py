"""What the plain loops share: DINOv2 as `transformers` gives it, and a sample of class folders."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from training.bodies.backbone import IMAGENET_MEAN, IMAGENET_STD
from training.bodies.towers import import_transformers
from training.bodies.hub import model_folder
from training.bodies.names import DEFAULT_BACKBONE
from training.imaging.decoder import has_image_suffix

NORMALISE = list(IMAGENET_MEAN), list(IMAGENET_STD)


class HubDinov2(nn.Module):
    """Normalised images to the class token beside the mean patch token, as SameKind uses."""

    def __init__(self) -> None:
        super().__init__()
        transformers = import_transformers()
        transformers.logging.disable_progress_bar()
        self.net = transformers.AutoModel.from_pretrained(
            model_folder(DEFAULT_BACKBONE), attn_implementation="sdpa", dtype=torch.float32
        )

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.net(pixel_values=images).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)


def sample_files(folder: Path, count: int) -> tuple[list[Path], np.ndarray]:
    """Up to `count` image files in a random order, and the number of each one's folder."""
    files = sorted(path for path in folder.rglob("*") if has_image_suffix(path.name))
    files = [files[row] for row in np.random.default_rng(0).permutation(len(files))[:count]]
    return files, np.unique([str(file.parent) for file in files], return_inverse=True)[1]
