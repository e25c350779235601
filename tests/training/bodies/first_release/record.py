"""Wrote the zips beside it, by running SameKind 0.1.0 under transformers 5.0.0 and 5.27.

    PYTHONPATH=CHECKOUT_OF_0.1.0 python -P record.py

Each folder in them holds what `save_backbone` wrote, and the features that it gave to `pixels.npy`.
"""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import torch
import transformers

from training.bodies.loading import load_backbone, save_backbone
from training.embedding import embed

SIZES = {"image_size": 16, "patch_size": 4}
LAYERS = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, **SIZES}
TOWER = {"intermediate_size": 8, **LAYERS}
MODELS = {
    "vit": ("vit", TOWER),
    "deit": ("deit", TOWER),
    "ijepa": ("ijepa", TOWER),
    "beit": ("beit", {"use_relative_position_bias": True, **TOWER}),
    "beit-shared-bias": ("beit", {"use_shared_relative_position_bias": True, **TOWER}),
    "swin": ("swin", {"embed_dim": 4, "depths": [2, 1], "num_heads": [1, 2], "window_size": 2}),
    "siglip": ("siglip_vision_model", TOWER),
    "clip": ("clip_vision_model", TOWER),
    "dinov2": ("dinov2", LAYERS),
    "dinov2-giant": ("dinov2", {"use_swiglu_ffn": True, **LAYERS}),
    "dinov2-registers": ("dinov2_with_registers", LAYERS),
    "resnet": ("resnet", {"embedding_size": 4, "hidden_sizes": [8], "depths": [1]}),
}


def record(bodies):
    pixels = np.random.default_rng(0).integers(0, 256, (2, 12, 12, 3), dtype=np.uint8)
    np.save(bodies / "pixels.npy", pixels)
    for name, (model_type, settings) in MODELS.items():
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(model_type, **SIZES | settings)
        model = transformers.AutoModel.from_config(config)
        for parameter in model.parameters():
            torch.nn.init.normal_(parameter, std=0.3)
        with tempfile.TemporaryDirectory() as folder:
            model.save_pretrained(Path(folder, name))
            backbone = load_backbone(Path(folder, name), 12, torch.device("cpu"))
            save_backbone(backbone, bodies / name)
            np.save(bodies / name / "features.npy", embed(backbone, pixels, exact=True))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        record(Path(scratch))
        version = transformers.__version__.rsplit(".", 1)[0]
        shutil.make_archive(Path(__file__).parent / f"transformers-{version}", "zip", scratch)
