"""Building each family's network, without its weights. The slow imports wait until needed."""

from collections.abc import Callable
from typing import Any

from torch import Tensor, nn

from training.bodies import scratch
from training.bodies.backbone import BackboneSpec
from training.bodies.dinov2 import Dinov2
from training.bodies.names import BackboneUnavailable


class Pooled(nn.Module):
    """One feature vector an image from a `transformers` vision model."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        states = self.model(pixel_values=images).last_hidden_state
        return states.mean(dim=(2, 3)) if states.ndim == 4 else states[:, 0]


def import_transformers() -> Any:
    try:
        import transformers
    except ImportError as error:
        raise BackboneUnavailable(
            "This model needs the transformers package: run `pip install transformers`."
        ) from error
    return transformers


def drop_classifier(net: nn.Module) -> nn.Module:
    """Remove a torchvision classifier's last linear layer, wherever its architecture keeps it."""
    names = [name for name, layer in net.named_modules() if isinstance(layer, nn.Linear)]
    if names:
        net.set_submodule(names[-1], nn.Identity())
    return net


def _timm(spec: BackboneSpec) -> nn.Module:
    import timm

    return timm.create_model(spec.config["architecture"], num_classes=0, **spec.config["arguments"])


def _torchvision(spec: BackboneSpec) -> nn.Module:
    from torchvision.models import get_model

    return drop_classifier(get_model(spec.config["architecture"], **spec.config["arguments"]))


def _transformers(spec: BackboneSpec) -> nn.Module:
    transformers = import_transformers()
    config = transformers.AutoConfig.for_model(**spec.config)
    return Pooled(transformers.AutoModel.from_config(config).float())


BUILDERS: dict[str, Callable[[BackboneSpec], nn.Module]] = {
    "scratch": lambda spec: scratch.NETS[spec.name](),
    "dinov2": lambda spec: Dinov2(spec.config, spec.working_size or spec.image_size),
    "timm": _timm,
    "torchvision": _torchvision,
    "transformers": _transformers,
}
