"""The `transformers` bodies that SameKind 0.1.0 stored.

They give token 0, whatever it means in their model. That must stay so, as their projects' cached
features and heads were made from it.
"""

from typing import Any

from torch import Tensor, nn

from training.bodies.towers import load_tower

FAMILY = "transformers"


class FirstToken(nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, images: Tensor) -> Tensor:
        states = self.model(pixel_values=images).last_hidden_state
        return states.mean(dim=(2, 3)) if states.ndim == 4 else states[:, 0]


def rebuild(settings: dict[str, Any], weights: dict[str, Tensor]) -> FirstToken:
    weights = {key.removeprefix("model."): value for key, value in weights.items()}
    return FirstToken(load_tower(settings, weights))
