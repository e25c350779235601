"""The `transformers` bodies that SameKind 0.1.0 stored.

They give token 0, whatever it means in their model. That must stay so, as their projects' cached
features and heads were made from it.
"""

import re
from typing import Any

import torch
from torch import Tensor, nn

from training.bodies.towers import load_tower

FAMILY = "transformers"

# That release stored whatever names the installed library used. transformers 5.0 used those of the
# published checkpoints, and these rules lead back there from 5.27's, which later releases of the
# library have no reason to know. No rule matches a checkpoint's name.
ATTENTION = (
    (r"attention\.q_proj", "attention.attention.query"),
    (r"attention\.k_proj", "attention.attention.key"),
    (r"attention\.v_proj", "attention.attention.value"),
    (r"attention\.o_proj", "attention.output.dense"),
)
MLP = ((r"mlp\.fc1", "intermediate.dense"), (r"mlp\.fc2", "output.dense"))
VIT = (*ATTENTION, *MLP, (r"^layers\.", "encoder.layer."))
DINOV2 = (*ATTENTION, (r"mlp\.down_proj", "mlp.weights_out"))
VISION_MODEL = ((r"^(?!vision_model\.)", "vision_model."),)
RENAMES = {
    **dict.fromkeys(("vit", "vit_mae", "vit_msn", "deit", "ijepa"), VIT),
    **dict.fromkeys(("dinov2", "dinov2_with_registers"), DINOV2),
    **dict.fromkeys(("clip_vision_model", "siglip_vision_model"), VISION_MODEL),
    "dinov3_vit": ((r"^model\.", ""),),
    "dinov3_convnext": ((r"^model\.", ""),),
    "beit": (
        (
            r"^(layers\.\d+)\.relative_position_bias",
            r"\1.attention.attention.relative_position_bias",
        ),
        (r"^shared_position_bias", "encoder.relative_position_bias"),
        *VIT,
    ),
    "swin": (
        *ATTENTION,
        *MLP,
        (r"attention\.(attention|relative_position_bias)\.", "attention.self."),
    ),
}


class FirstToken(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        states = self.model(pixel_values=images).last_hidden_state
        return states.mean(dim=(2, 3)) if states.ndim == 4 else states[:, 0]


def rebuild(settings: dict[str, Any], weights: dict[str, Tensor]) -> FirstToken:
    weights = {_checkpoint_name(settings, key): value for key, value in weights.items()}
    if settings.get("use_swiglu_ffn"):
        _join_gates(weights)
    return FirstToken(load_tower(settings, weights))


def _checkpoint_name(settings: dict[str, Any], key: str) -> str:
    key = key.removeprefix("model.")  # `FirstToken`'s attribute.
    for pattern, replacement in RENAMES.get(settings["model_type"], ()):
        key = re.sub(pattern, replacement, key)
    return key


def _join_gates(weights: dict[str, Tensor]) -> None:
    """The giant DINOv2's checkpoints hold as one layer what 5.27 holds as two."""
    for key in [key for key in weights if ".gate_proj." in key]:
        halves = weights.pop(key), weights.pop(key.replace("gate_proj", "up_proj"))
        weights[key.replace("gate_proj", "weights_in")] = torch.cat(halves)
