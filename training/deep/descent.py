"""Gradient steps, and how their size changes over a run."""

import math

import torch
from torch import Tensor

from training.devices import fast_dtype

WARM_UP = 0.15


def one_cycle(progress: float) -> float:
    """The share of the full step size: a linear rise, then half a cosine down to zero."""
    if progress < WARM_UP:
        return 0.04 + 0.96 * progress / WARM_UP
    return (1 + math.cos(math.pi * (progress - WARM_UP) / (1 - WARM_UP))) / 2


def paper_steps(progress: float) -> float:
    """Section 6.1: the full step, a tenth and a hundredth, for 200, 100 and 50 epochs of 350."""
    return 1.0 if progress < 200 / 350 else 0.1 if progress < 300 / 350 else 0.01


class Descent:
    """An optimiser with the loss scaling that float16 needs, on GPUs that lack bfloat16."""

    def __init__(self, optimiser: torch.optim.Optimizer, device: torch.device) -> None:
        self.optimiser = optimiser
        self.scaler = torch.amp.GradScaler(enabled=fast_dtype(device.type) == torch.float16)

    def step(self, loss: Tensor, learning_rate: float) -> None:
        for group in self.optimiser.param_groups:
            group["lr"] = learning_rate
        self.optimiser.zero_grad()
        self.scaler.scale(loss).backward()
        first = not self.optimiser.state
        try:
            self.scaler.step(self.optimiser)
        except RuntimeError:
            # Running out of memory leaves these half made, which would break the next try.
            if first:
                self.optimiser.state.clear()
            for name in ("grad_scale", "found_inf"):
                vars(self.optimiser).pop(name, None)
            raise
        self.scaler.update()
