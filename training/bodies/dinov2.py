"""DINOv2's vision transformer (Oquab et al., 2023), reading the hub's checkpoints.

The default backbone is written out here because importing `transformers` would add seconds to the
start of every worker and command. A test holds its output equal to that library's.
"""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

CONFIG_KEYS = (
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "mlp_ratio",
    "patch_size",
)
NORM_EPSILON = 1e-6


class Block(nn.Module):
    def __init__(self, width: int, heads: int, mlp_ratio: float) -> None:
        super().__init__()
        self.heads = heads
        self.norm1 = nn.LayerNorm(width, NORM_EPSILON)
        self.qkv = nn.Linear(width, 3 * width)
        self.mix = nn.Linear(width, width)
        self.norm2 = nn.LayerNorm(width, NORM_EPSILON)
        self.fc1 = nn.Linear(width, int(width * mlp_ratio))
        self.fc2 = nn.Linear(int(width * mlp_ratio), width)
        self.scale1 = nn.Parameter(torch.ones(width))
        self.scale2 = nn.Parameter(torch.ones(width))

    def forward(self, tokens: Tensor) -> Tensor:
        """[B, T, W] to [B, T, W]."""
        qkv = self.qkv(self.norm1(tokens)).unflatten(2, (3, self.heads, -1))
        attended = functional.scaled_dot_product_attention(*qkv.permute(2, 0, 3, 1, 4))
        tokens = tokens.addcmul(self.mix(attended.transpose(1, 2).flatten(2)), self.scale1)
        return tokens.addcmul(self.fc2(functional.gelu(self.fc1(self.norm2(tokens)))), self.scale2)


class Dinov2(nn.Module):
    def __init__(self, config: dict[str, Any], image_size: int) -> None:
        super().__init__()
        width, patch = config["hidden_size"], config["patch_size"]
        self.class_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(torch.zeros(1, 1 + (image_size // patch) ** 2, width))
        self.patches = nn.Conv2d(3, width, patch, stride=patch)
        heads, depth = config["num_attention_heads"], config["num_hidden_layers"]
        self.blocks = nn.Sequential(
            *(Block(width, heads, config["mlp_ratio"]) for _ in range(depth))
        )
        self.norm = nn.LayerNorm(width, NORM_EPSILON)

    def forward(self, images: Tensor) -> Tensor:
        """[B, 3, S, S] to the class token beside the mean patch token, [B, 2W]."""
        patches = self.patches(images).flatten(2).transpose(1, 2)
        tokens = torch.cat([self.class_token.expand(images.shape[0], -1, -1), patches], dim=1)
        tokens = self.norm(self.blocks(tokens + self.positions))
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1)


def supports(config: dict[str, Any]) -> bool:
    """Whether a hub configuration is one of the small, base and large DINOv2 models."""
    return (
        config.get("model_type") == "dinov2"
        and not config.get("use_swiglu_ffn")
        and config.get("qkv_bias", True)
        and all(key in config for key in CONFIG_KEYS)
    )


def from_hub_weights(hub: dict[str, Tensor], depth: int, grid: int) -> dict[str, Tensor]:
    """A hub checkpoint under this module's names, for images of `grid` by `grid` patches."""
    hub = {key.removeprefix("dinov2."): value.float() for key, value in hub.items()}
    weights = {
        "class_token": hub["embeddings.cls_token"],
        "positions": _resample(hub["embeddings.position_embeddings"], grid),
    }
    layers = {"patches": "embeddings.patch_embeddings.projection", "norm": "layernorm"}
    for index in range(depth):
        ours, theirs = f"blocks.{index}", f"encoder.layer.{index}"
        layers[f"{ours}.mix"] = f"{theirs}.attention.output.dense"
        for n in (1, 2):
            layers[f"{ours}.norm{n}"] = f"{theirs}.norm{n}"
            layers[f"{ours}.fc{n}"] = f"{theirs}.mlp.fc{n}"
            weights[f"{ours}.scale{n}"] = hub[f"{theirs}.layer_scale{n}.lambda1"]
        for kind in ("weight", "bias"):
            parts = [f"{theirs}.attention.attention.{p}.{kind}" for p in ("query", "key", "value")]
            weights[f"{ours}.qkv.{kind}"] = torch.cat([hub[part] for part in parts])
    for ours, theirs in layers.items():
        weights |= {f"{ours}.{kind}": hub[f"{theirs}.{kind}"] for kind in ("weight", "bias")}
    return weights


def _resample(positions: Tensor, grid: int) -> Tensor:
    """[1, 1 + G², W] to [1, 1 + grid², W]: once here, and not on every forward pass."""
    side = math.isqrt(positions.shape[1] - 1)
    square = positions[:, 1:].unflatten(1, (side, side)).permute(0, 3, 1, 2)
    square = functional.interpolate(square, size=(grid, grid), mode="bicubic")
    return torch.cat([positions[:, :1], square.flatten(2).transpose(1, 2)], dim=1)
