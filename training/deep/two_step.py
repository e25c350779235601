"""The first paper's algorithm (section 3), and the end-to-end baseline that it is compared with.

Pixels are uint8 [N, S, S, C]. Training happens on the device that holds the body.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from training.bodies.backbone import to_unit_range
from training.bodies.body import Body
from training.deep.augment import Augmentation
from training.deep.descent import Descent, one_cycle
from training.deep.pairs import Indices, PairBatch, PairSource, shuffled_batches
from training.devices import mixed_precision, training_layout
from training.losses.labels import LabelLoss, cross_entropy, unbounded_hinge
from training.losses.pairs import PairLoss, ncs

Batch = TypeVar("Batch")
Pixels = NDArray[np.uint8]

HEAD_STEPS = 500


@dataclass(frozen=True)
class Schedule:
    """Stochastic gradient descent with momentum."""

    epochs: int
    batch_size: int = 128
    learning_rate: float = 0.1
    weight_decay: float = 5e-4
    shape: Callable[[float], float] = one_cycle
    augmentation: Augmentation = Augmentation()  # noqa: RUF009 (it is frozen)


def train_body(
    body: Body,
    pixels: Pixels,
    pairs: PairSource,
    schedule: Schedule,
    rng: np.random.Generator,
    loss: PairLoss = ncs,
    beta: float = 0.0,
) -> list[float]:
    """Step 1, equation 30: train `body` in place on pairs alone. Returns each epoch's mean loss."""
    forward = _forward(body, pixels, schedule.augmentation, rng)

    def batch_loss(batch: PairBatch) -> Tensor:
        return loss(*batch.kernel(forward(batch.images)), beta)

    return _descend(body, lambda: list(pairs.epoch(schedule.batch_size, rng)), batch_loss, schedule)


def train_head(
    features: Tensor, labels: Indices, class_count: int, loss: LabelLoss = cross_entropy
) -> nn.Linear:
    """Step 2, equation 31: a linear head on frozen features [n, D], from one label a class up.

    Under the unbounded hinge it has no bias (section 2), and its weights stay in the unit ball.
    """
    bounded = loss is unbounded_hinge
    head = _zero_head(features, class_count, bias=not bounded)
    targets = torch.as_tensor(labels, device=features.device).long()
    optimiser = torch.optim.SGD(head.parameters(), lr=0.1, momentum=0.9)
    for _ in range(HEAD_STEPS):
        optimiser.zero_grad()
        loss(head(features), targets).backward()
        optimiser.step()
        if bounded:
            head.weight.data /= head.weight.data.norm().clamp_min(1)
    return head.requires_grad_(False)


def train_end_to_end(
    body: Body,
    pixels: Pixels,
    labels: Indices,
    schedule: Schedule,
    rng: np.random.Generator,
    loss: LabelLoss = cross_entropy,
) -> nn.Linear:
    """The baseline: train `body` in place with a new head, on full labels. Returns the head."""
    head = _zero_head(features_of(body, pixels[:1]), int(labels.max()) + 1)
    targets = torch.as_tensor(labels, device=head.weight.device).long()
    forward = _forward(body, pixels, schedule.augmentation, rng)
    _descend(
        nn.ModuleList([body, head]),
        lambda: shuffled_batches(len(labels), schedule.batch_size, rng),
        lambda images: loss(head(forward(images)), targets[images]),
        schedule,
    )
    return head.requires_grad_(False)


def features_of(body: Body, pixels: Pixels, batch_size: int = 256) -> Tensor:
    """The frozen body's unit-length features [N, D]."""
    device = _device(body)
    body.eval()
    with torch.no_grad(), mixed_precision(device):
        batches = torch.tensor(pixels).split(batch_size)
        return torch.cat([body(to_unit_range(batch.to(device))) for batch in batches])


def labels_per_class(labels: Indices, count: int, rng: np.random.Generator) -> Indices:
    """The rows of `count` random examples of each class, or of all that a class has."""
    rows = [rng.permutation(np.flatnonzero(labels == label))[:count] for label in np.unique(labels)]
    return np.concatenate(rows)


def _forward(
    body: Body, pixels: Pixels, augmentation: Augmentation, rng: np.random.Generator
) -> Callable[[Indices], Tensor]:
    """A function from rows to their features, with the whole data set kept on the device."""
    device = _device(body)
    data = torch.tensor(pixels, device=device)
    body.to(memory_format=training_layout(device))

    def forward(rows: Indices) -> Tensor:
        images = augmentation(to_unit_range(data[rows]), rng)
        with mixed_precision(device):
            return body(images)

    return forward


def _descend(
    model: nn.Module,
    epoch_batches: Callable[[], list[Batch]],
    batch_loss: Callable[[Batch], Tensor],
    schedule: Schedule,
) -> list[float]:
    optimiser = torch.optim.SGD(
        model.parameters(),
        momentum=0.9,
        nesterov=True,
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    descent = Descent(optimiser, _device(model))
    means = []
    model.train()
    for epoch in range(schedule.epochs):
        batches, losses = epoch_batches(), []
        for step, batch in enumerate(batches):
            progress = (epoch + step / len(batches)) / schedule.epochs
            loss = batch_loss(batch)
            descent.step(loss, schedule.learning_rate * schedule.shape(progress))
            losses.append(loss.detach())
        means.append(torch.stack(losses).mean().item())
    model.eval()
    return means


def _zero_head(features: Tensor, class_count: int, bias: bool = True) -> nn.Linear:
    head = nn.Linear(features.shape[1], class_count, bias=bias, device=features.device)
    for parameter in head.parameters():
        nn.init.zeros_(parameter)
    return head


def _device(model: nn.Module) -> torch.device:
    return next(model.parameters()).device
