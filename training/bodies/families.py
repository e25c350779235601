"""Building each family's network, and storing its weights. The slow imports wait until needed."""

from collections.abc import Callable

from torch import Tensor, nn

from training.bodies import first_token, pooled, scratch
from training.bodies.backbone import BackboneSpec
from training.bodies.dinov2 import Dinov2
from training.bodies.towers import checkpoint_weights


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


BUILDERS: dict[str, Callable[[BackboneSpec], nn.Module]] = {
    "scratch": lambda spec: scratch.NETS[spec.name](),
    "dinov2": lambda spec: Dinov2(spec.config, spec.working_size or spec.image_size),
    "timm": _timm,
    "torchvision": _torchvision,
}


def rebuild(spec: BackboneSpec, weights: dict[str, Tensor]) -> nn.Module:
    """The network whose `stored_weights` these are."""
    if spec.family == pooled.FAMILY:
        return pooled.rebuild(spec.config, weights)
    if spec.family == first_token.FAMILY:
        return first_token.rebuild(spec.config, weights)
    net = BUILDERS[spec.family](spec)
    net.load_state_dict(weights)
    return net


def stored_weights(net: nn.Module) -> dict[str, Tensor]:
    if isinstance(net, pooled.Pooled | first_token.FirstToken):
        weights = checkpoint_weights(net.model)
    else:
        weights = net.state_dict()
    return {key: value.cpu().contiguous() for key, value in weights.items()}
