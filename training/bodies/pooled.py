"""One feature vector an image from a `transformers` vision model, pooled as its makers meant."""

from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn

from training.bodies.names import TWO_TOWERS, BackboneUnavailable
from training.bodies.towers import load_tower, read_settings, settings_of

FAMILY = "pooled"
PROJECTED_CLIP = "CLIPVisionModelWithProjection"
# Their configurations name a size, but they take any. Other transformers take only their own.
ANY_SIZE = (
    *("dinov2", "dinov2_with_registers", "dinov3_vit"),
    *("convnext", "convnextv2", "dinov3_convnext", "regnet", "resnet"),
)
# These take a list of patches in place of an image.
PATCH_READERS = ("siglip2", "siglip2_vision_model")


class Pooled(nn.Module):
    """`pooling` is "class_token", "mean", or the name of one of the model's outputs."""

    def __init__(self, model: Any, pooling: str) -> None:
        super().__init__()
        self.model = model
        self.pooling = pooling

    @property
    def stands_16_bit_weights(self) -> bool:
        """CLIP and SigLIP were trained in 16 bits, so none of their layers needs more."""
        return self.model.config.model_type.removesuffix("_vision_model") in TWO_TOWERS

    def forward(self, images: Tensor) -> Tensor:
        outputs = _outputs(self.model, images)
        if self.pooling == "class_token":
            return outputs.last_hidden_state[:, 0]
        if self.pooling == "mean":
            states = outputs.last_hidden_state
            return states.mean(dim=(2, 3) if states.ndim == 4 else 1)
        return outputs[self.pooling].flatten(1)

    def description(self) -> dict[str, Any]:
        """What `rebuild` needs, as JSON."""
        return {"model": settings_of(self.model.config), "pooling": self.pooling}


def rebuild(description: dict[str, Any], weights: dict[str, Tensor]) -> Pooled:
    pooling = description["pooling"]
    class_name = PROJECTED_CLIP if pooling == "image_embeds" else None
    return Pooled(load_tower(description["model"], weights, class_name), pooling)


def read_image_tower(name: str, folder: Path) -> Any:
    """The part of a hub model that sees. A text tower beside it is never read."""
    config = read_settings(folder)
    if config.model_type in PATCH_READERS:
        raise BackboneUnavailable(
            f"“{name}” takes images of varying shape (NaFlex), which SameKind cannot give it. "
            "Choose a SigLIP 2 model of one size, such as google/siglip2-base-patch16-224."
        )
    if config.model_type in TWO_TOWERS:
        settings = settings_of(config.vision_config)
    elif hasattr(config, "text_config"):
        raise BackboneUnavailable(
            f"“{name}” is a {config.model_type} model. Of the models that read both images and "
            "text, choose a CLIP or a SigLIP."
        )
    else:
        settings = settings_of(config)
    if config.model_type == "clip":
        settings["projection_dim"] = config.projection_dim  # The tower's own copy is often stale.
    if config.model_type == "vit_mae":
        settings["mask_ratio"] = 0.0
    projected = settings["model_type"] == "clip_vision_model" and _has_projection(folder)
    model = load_tower(settings, folder, PROJECTED_CLIP if projected else None)
    if model.main_input_name != "pixel_values":
        raise BackboneUnavailable(
            f"“{name}” is a {config.model_type} model, which takes no images. Choose one that does."
        )
    return model


def fixed_size(model: Any) -> int | None:
    """The one size of image that the model takes, if it is so bound."""
    size = getattr(model.config, "image_size", None)
    if size is None or model.config.model_type in ANY_SIZE:
        return None
    if isinstance(size, int):
        return size
    if size[0] != size[1]:
        raise ValueError(f"it takes images of {size[0]} by {size[1]} px, and not square ones")
    return size[0]


def patch_size(model: Any) -> int:
    size = getattr(model.config, "patch_size", 1)
    return size if isinstance(size, int) else 1


def choose_pooling(model: Any, size: int) -> str:
    """The model's own summary of an image if it has a trained one, else what a classifier takes."""
    with torch.no_grad():
        outputs = _outputs(model, torch.zeros(1, 3, size, size))
    for summary in ("image_embeds", "pooler_output"):
        if outputs.get(summary) is not None:
            return summary
    has_token = any(name.endswith("cls_token") for name, _ in model.named_parameters())
    return "class_token" if has_token and outputs.last_hidden_state.ndim == 3 else "mean"


def _outputs(model: Any, images: Tensor) -> Any:
    images, options = images.to(model.dtype), {}
    if model.config.model_type == "vit_mae":
        # It shuffles the patches by this noise even when it masks none.
        patches = (images.shape[-1] // model.config.patch_size) ** 2
        order = torch.arange(patches, device=images.device, dtype=torch.float32)
        options["noise"] = order.expand(images.shape[0], -1)
    return model(pixel_values=images, return_dict=True, **options)


def _has_projection(folder: Path) -> bool:
    for file in folder.glob("model*.safetensors"):
        with safe_open(file, "pt") as weights:
            if "visual_projection.weight" in weights.keys():  # noqa: SIM118 (it is no dictionary)
                return True
    return False
