"""A training run's state in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0  # Of the time budget.
    fraction: float = 0.0
    losses: list[float] = field(default_factory=list)  # One for each step.


def save_checkpoint(
    path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, progress: Progress
) -> None:
    """Whole or not at all, so that a kill while writing leaves the one before."""
    tensors = {f"model/{name}": value for name, value in model.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items()}
    tensors = {name: value.cpu().contiguous() for name, value in tensors.items()}
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, metadata={"progress": json.dumps(asdict(progress))})
    partial.replace(path)


def resume(path: Path | None, model: nn.Module, optimiser: torch.optim.Optimizer) -> Progress:
    """Restore the model and the optimiser. Without a readable checkpoint, start from the top."""
    if path is None:
        return Progress()
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError):
        return Progress()
    weights, state = {}, optimiser.state_dict()
    parameters = optimiser.param_groups[0]["params"]
    for key, value in tensors.items():
        owner, name = key.split("/", 1)
        if owner == "model":
            weights[name] = value
        else:
            index, name = name.split("/")
            # The fused optimiser needs its moments laid out in memory as their parameters are.
            like = parameters[int(index)]
            moment = torch.empty_like(like).copy_(value) if name != "step" else value
            state["state"].setdefault(int(index), {})[name] = moment
    model.load_state_dict(weights)
    optimiser.load_state_dict(state)
    with safe_open(path, framework="pt") as file:
        return Progress(**json.loads(file.metadata()["progress"]))
