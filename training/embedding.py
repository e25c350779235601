"""Pixels to backbone features."""

import numpy as np
import torch
from numpy.typing import NDArray

from training.bodies.backbone import Backbone, to_unit_range
from training.devices import mixed_precision, with_smaller_batches

CPU_BATCH = 16  # Small enough for the activations to stay in the processor's cache.
GPU_BATCH = 256


def embed(
    backbone: Backbone, pixels: NDArray[np.uint8], exact: bool = False
) -> NDArray[np.float32]:
    """Features [N, D] of images [N, S, S, 3], computed on the backbone's device.

    The features are raw: neither centred nor of unit length. `pixels` may be memory-mapped.
    `exact` keeps to float32, which is slower, and agrees with an ONNX export on any machine.
    """
    size = backbone.image_size
    if pixels.dtype != np.uint8 or pixels.shape[1:] != (size, size, 3):
        raise ValueError(
            f"Expected uint8 pixels of shape [N, {size}, {size}, 3], "
            f"not {pixels.dtype} of shape {list(pixels.shape)}."
        )
    backbone.eval()
    batch_size = CPU_BATCH if backbone.device.type == "cpu" else GPU_BATCH
    with torch.no_grad(), mixed_precision(backbone.device, backbone.spec.pretrained and not exact):
        return with_smaller_batches(lambda size: _embed(backbone, pixels, size), batch_size)


def _embed(backbone: Backbone, pixels: NDArray[np.uint8], batch_size: int) -> NDArray[np.float32]:
    features = np.empty((len(pixels), backbone.feature_dim), dtype=np.float32)
    for start in range(0, len(pixels), batch_size):
        batch = torch.from_numpy(np.array(pixels[start : start + batch_size]))
        output = backbone(to_unit_range(batch.to(backbone.device)))
        features[start : start + batch_size] = output.float().cpu().numpy()
    return features
