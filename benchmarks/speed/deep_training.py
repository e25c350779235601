"""Deep-round training beside a plain PyTorch loop on the same model, images, batches and loss.

    python -m benchmarks.speed.deep_training FOLDER [--repeats 3] [--seconds 2]

FOLDER holds class folders. Each recipe for this machine's device is timed, after a step of
warming up. The plain loop has a DataLoader, torchvision's augmentation, float32 and AdamW, with the
Hugging Face model for DINOv2. Its images are in memory and already at the net's size, the same
layers are frozen, and it gets the same number of threads. For the small net, where augmentation is
much of the work, it is also timed with none.
"""

import argparse
import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset

from benchmarks.speed.plain_model import NORMALISE, HubDinov2, sample_files
from benchmarks.speed.timing import Seconds, in_turn, print_rates
from training.bodies.loading import load_backbone
from training.bodies.names import DEFAULT_BACKBONE, DEFAULT_IMAGE_SIZE, SMALL_NET
from training.bodies.scratch import WORKING_SIZES, small_convnet
from training.deep.checkpoint import Progress
from training.deep.child import configure_process, training_threads
from training.deep.known_pairs import KnownPairs
from training.deep.recipes import Recipe, Tuning, recipes_for
from training.deep.tuning import WEIGHT_DECAY, pair_loss, tune
from training.devices import best_device, fast_dtype
from training.imaging import decode_square

IMAGES = 1000
WARM_UP_STEPS = 1


@dataclass(frozen=True)
class Work:
    folder: Path
    recipe: Recipe
    seconds: float

    @property
    def size(self) -> int:
        return WORKING_SIZES[SMALL_NET] if self.recipe.fresh else DEFAULT_IMAGE_SIZE


class Timer:
    """Told of each step, it stops the loop when the time is up."""

    def __init__(self, seconds: float) -> None:
        self.seconds, self.steps = seconds, -WARM_UP_STEPS

    def __call__(self, progress: Progress | None = None) -> None:
        self.steps += 1
        if self.steps == 0:
            self.began = Seconds.now()
        elif self.steps > 1 and (spent := self.began.elapsed()).clock > self.seconds:
            self.a_step = Seconds(spent.clock / self.steps, spent.processor / self.steps)
            raise TimeoutError


@cache
def read_images(folder: Path, size: int) -> tuple[np.ndarray, KnownPairs]:
    files, classes = sample_files(folder, IMAGES)
    pixels = np.stack([decode_square(file.read_bytes(), size) for file in files])
    return pixels, KnownPairs(classes, int(classes.max()) + 1, np.zeros((0, 2), np.int64))


def product_step(work: Work) -> Seconds:
    configure_process()
    backbone = load_backbone(SMALL_NET if work.recipe.fresh else DEFAULT_BACKBONE)
    pixels, pairs = read_images(work.folder, DEFAULT_IMAGE_SIZE)
    timer = Timer(work.seconds)
    with suppress(TimeoutError):
        while True:  # A fast device may finish all of the recipe's epochs first.
            tune(backbone, pixels, pairs, Tuning(work.recipe, 3600, True, 0), report=timer)
    return timer.a_step


class Images(Dataset[Tensor]):
    def __init__(self, pixels: np.ndarray, augmented: bool) -> None:
        from torchvision.transforms import v2

        self.pixels = torch.from_numpy(pixels).permute(0, 3, 1, 2).contiguous()
        changes = [
            v2.RandomHorizontalFlip(),
            v2.RandomAffine(12, (0.08, 0.08), (0.82, 1.22), 11, v2.InterpolationMode.BILINEAR),
            v2.ColorJitter(brightness=0.2, contrast=0.2),
        ]
        first = v2.ToDtype(torch.float32, scale=True)
        self.transform = v2.Compose([first, *changes * augmented, v2.Normalize(*NORMALISE)])

    def __getitem__(self, row: int) -> Tensor:
        return self.transform(self.pixels[row])


def plain_model(recipe: Recipe) -> nn.Module:
    if recipe.fresh:
        return small_convnet()
    model = HubDinov2()
    if recipe.trained_share < 1:
        blocks = model.net.encoder.layer
        model.requires_grad_(False)
        blocks[-round(recipe.trained_share * len(blocks)) :].requires_grad_()
        model.net.layernorm.requires_grad_()
    return model


def plain_step(work: Work, augmented: bool) -> Seconds:
    torch.set_num_threads(training_threads())
    torch.backends.cudnn.benchmark = True
    device, rng = best_device(), np.random.default_rng(0)
    model = plain_model(work.recipe).to(device).train()
    trained = [tensor for tensor in model.parameters() if tensor.requires_grad]
    optimiser = torch.optim.AdamW(trained, work.recipe.learning_rate, weight_decay=WEIGHT_DECAY)
    pixels, pairs = read_images(work.folder, work.size)
    batches = [pairs.batch(work.recipe.batch_size, rng) for _ in range(100)]
    # On a CPU, a loader's process would take the core that a deep round leaves to annotators.
    workers = 0 if device.type == "cpu" else min(os.cpu_count() or 1, 8)
    loader = DataLoader(
        Images(pixels, augmented),
        batch_sampler=[batch.images.tolist() for batch in batches],
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=device.type == "cuda",
    )
    timer = Timer(work.seconds)
    with suppress(TimeoutError):
        while True:
            for batch, images in zip(batches, loader, strict=True):
                loss = pair_loss(model(images.to(device, non_blocking=True)), batch)
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()
                loss.item()
                timer()
    return timer.a_step


def run_in(
    process: ProcessPoolExecutor, function: Callable[..., Seconds], *work: object
) -> Seconds:
    return process.submit(function, *work).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=2, help="For each timing.")
    parser.add_argument("--only", choices=["small-net", "pretrained"])
    options = parser.parse_args()
    device, spawn = best_device(), get_context("spawn")
    print(
        f"Images trained on. {device}, {fast_dtype(device.type)}, threads: {training_threads()}\n"
    )
    # Apart, since a deep round changes how its process allocates memory.
    with ProcessPoolExecutor(1, spawn) as plain, ProcessPoolExecutor(1, spawn) as product:
        for recipe in recipes_for(DEFAULT_BACKBONE, device.type):
            if options.only and recipe.fresh != (options.only == "small-net"):
                continue
            work = Work(options.folder, recipe, options.seconds)
            rivals = {
                "Plain loop": partial(run_in, plain, plain_step, work, True),
                "SameKind": partial(run_in, product, product_step, work),
            }
            if recipe.fresh:
                rivals["Plain, unaugmented"] = partial(run_in, plain, plain_step, work, False)
            times = in_turn(rivals, options.repeats)
            print_rates(recipe.name.capitalize(), recipe.batch_size, times, times["Plain loop"])


if __name__ == "__main__":
    main()
