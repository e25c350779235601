"""What a deep round trains, given the device and the present backbone."""

from dataclasses import dataclass, replace

from training.bodies.names import FROM_SCRATCH, SMALL_NET


@dataclass(frozen=True)
class Recipe:
    name: str  # As shown to the user.
    fresh: bool  # A new small net, or else the present backbone.
    trained_share: float  # Of the backbone's parameter tensors, counted from its output.
    learning_rate: float
    batch_size: int
    most_epochs: int  # With few answers, more would only waste the time budget.
    time_share: float = 1.0


@dataclass(frozen=True)
class Tuning:
    recipe: Recipe
    seconds: float  # On a CPU this counts processor time, so a busy machine takes longer over it.
    flips: bool
    seed: int


NEW_SMALL_NET = Recipe("a small net from scratch", True, 1.0, 4e-3, 128, 120)
WHOLE_NET = Recipe("the whole net", False, 1.0, 2e-3, 128, 120)
LAST_BLOCKS = Recipe("the last blocks", False, 0.25, 5e-5, 64, 20)
WHOLE_PRETRAINED = Recipe("the whole pretrained net", False, 1.0, 2e-5, 256, 40)


def recipes_for(backbone_name: str, device_type: str) -> list[Recipe]:
    """In the order to try them: the first whose result beats the present model ends the round."""
    pretrained = backbone_name not in FROM_SCRATCH
    if device_type != "cpu":
        return [WHOLE_PRETRAINED if pretrained else WHOLE_NET]
    if backbone_name == SMALL_NET:
        return [WHOLE_NET]
    # Where images are unlike photos, a small net wins by far, and it is the cheaper to find out.
    second = LAST_BLOCKS if pretrained else WHOLE_NET
    return [replace(NEW_SMALL_NET, time_share=0.4), replace(second, time_share=0.6)]
