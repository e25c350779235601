"""Training a backbone on known pairs, within a time budget."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from training.bodies.backbone import Backbone, resize, to_unit_range
from training.deep.augment import Augmentation
from training.deep.checkpoint import Progress, resume, save_checkpoint
from training.deep.descent import Descent, one_cycle
from training.deep.known_pairs import KnownPairs
from training.deep.pairs import PairBatch
from training.deep.recipes import Tuning
from training.devices import mixed_precision, training_layout, with_smaller_batches
from training.losses.pairs import ncs

CHECKPOINT_SECONDS = 15
LEAST_BATCH = 8
LEAST_STEPS = 100
WEIGHT_DECAY = 0.05


def tune(
    backbone: Backbone,
    pixels: NDArray[np.uint8],
    pairs: KnownPairs,
    tuning: Tuning,
    checkpoint: Path | None = None,
    report: Callable[[Progress], None] = lambda progress: None,
) -> list[float]:
    """Train `backbone` in place on pixels [N, S, S, 3], and return each step's loss (equation 32).

    It carries on from `checkpoint` if that exists. `report` follows each step, and may raise.
    """
    run = _Run(backbone, pixels, pairs, tuning)
    progress = resume(checkpoint, backbone, run.descent.optimiser)
    clock = _clock(backbone.device)
    began, saved_at = clock() - progress.seconds, time.monotonic()
    while progress.fraction < 1:
        progress.losses.append(run.step(progress))
        progress.step += 1
        progress.seconds = clock() - began
        spent = max(progress.seconds / tuning.seconds, progress.step / run.most_steps)
        progress.fraction = min(1, spent)
        if checkpoint and (spent >= 1 or time.monotonic() - saved_at > CHECKPOINT_SECONDS):
            save_checkpoint(checkpoint, backbone, run.descent.optimiser, progress)
            saved_at = time.monotonic()
        report(progress)
    backbone.eval()
    return progress.losses


class _Run:
    def __init__(
        self, backbone: Backbone, pixels: NDArray[np.uint8], pairs: KnownPairs, tuning: Tuning
    ) -> None:
        self.backbone, self.pairs, self.tuning = backbone, pairs, tuning
        self.pixels = _at_working_size(backbone, pixels)
        self.augmentation = Augmentation(
            shift=0.08, zoom=0.2, degrees=12, shear=0.2, light=0.2, flips=tuning.flips
        )
        recipe = tuning.recipe
        self.batch_size = min(recipe.batch_size, max(2 * LEAST_BATCH, pairs.image_count))
        self.most_steps = max(
            LEAST_STEPS, recipe.most_epochs * pairs.image_count // self.batch_size
        )
        backbone.to(memory_format=training_layout(backbone.device))
        trained = _unfreeze_last(backbone, recipe.trained_share)
        optimiser = torch.optim.AdamW(trained, weight_decay=WEIGHT_DECAY, fused=True)
        self.descent = Descent(optimiser, backbone.device)

    def step(self, progress: Progress) -> float:
        def attempt(batch_size: int) -> float:
            self.batch_size = batch_size
            # Seeded by the step, so that a resumed run draws what an unbroken one would have.
            rng = np.random.default_rng([self.tuning.seed, progress.step])
            loss = self._loss(self.pairs.batch(batch_size, rng), rng)
            self.descent.step(loss, self.tuning.recipe.learning_rate * one_cycle(progress.fraction))
            return loss.item()

        loss = with_smaller_batches(attempt, self.batch_size, LEAST_BATCH)
        if not math.isfinite(loss):
            raise FloatingPointError("Training diverged: the loss is no longer a number.")
        return loss

    def _loss(self, batch: PairBatch, rng: np.random.Generator) -> Tensor:
        pixels = torch.from_numpy(self.pixels[batch.images]).to(self.backbone.device)
        images = self.augmentation(to_unit_range(pixels), rng)
        with mixed_precision(self.backbone.device):
            features = self.backbone(images).float()
        return pair_loss(features, batch)


def pair_loss(features: Tensor, batch: PairBatch) -> Tensor:
    """Equation 32, from the raw features [B, D] of the batch's images."""
    # Centred, as the quick round centres them. Their kernel then averages zero, which fixes the
    # least value that "different" pairs can all reach.
    features = nn.functional.normalize(features - features.mean(dim=0), dim=1)
    same_count = int(batch.same.sum())
    beta = -same_count / max(len(batch.same) - same_count, same_count, 1)
    return ncs(*batch.kernel(features), beta)


def _unfreeze_last(backbone: Backbone, share: float) -> list[nn.Parameter]:
    """Backpropagation stops at the first parameter returned, and frozen layers keep their state."""
    parameters = list(backbone.requires_grad_(False).parameters())
    trained = [
        tensor.requires_grad_() for tensor in parameters[-math.ceil(share * len(parameters)) :]
    ]
    backbone.eval()
    for layer in backbone.modules():
        if share == 1 or any(tensor.requires_grad for tensor in layer.parameters(recurse=False)):
            layer.training = True
    return trained  # type: ignore[return-value]


def _at_working_size(backbone: Backbone, pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Shrunk once here, where a small net would otherwise do it in every step."""
    if 2 * backbone.working_size > pixels.shape[1]:
        return pixels
    parts = []
    for start in range(0, len(pixels), 64):
        images = resize(
            to_unit_range(torch.tensor(pixels[start : start + 64])), backbone.working_size
        )
        parts.append((images * 255).round().byte().permute(0, 2, 3, 1).numpy())
    return np.concatenate(parts)


def _clock(device: torch.device) -> Callable[[], float]:
    if device.type == "cpu":
        return lambda: time.process_time() / torch.get_num_threads()
    return time.monotonic
