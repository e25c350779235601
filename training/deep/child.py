"""The training subprocess: `python -m training.deep.child FOLDER PARENT_ID`. It prints JSON."""

import json
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from training.bodies.loading import load_backbone, save_backbone
from training.bodies.names import SMALL_NET
from training.deep.checkpoint import Progress
from training.deep.task import CANDIDATE, FEATURES, PIXELS, PRESENT, Task
from training.deep.tuning import tune
from training.devices import reuse_freed_memory
from training.embedding import embed
from training.processes import end_with

CURVE_POINTS = 60
REPORT_SECONDS = 0.5


class Reporter:
    """Time left comes from this process's own pace, so it holds after a resume and under load."""

    def __init__(self) -> None:
        self.first: tuple[float, float] | None = None
        self.reported_at = 0.0

    def __call__(self, progress: Progress) -> None:
        now = time.monotonic()
        self.first = self.first or (now, progress.fraction)
        if now - self.reported_at < REPORT_SECONDS:
            return
        self.reported_at = now
        elapsed, gained = now - self.first[0], progress.fraction - self.first[1]
        left = round(elapsed * (1 - progress.fraction) / gained) if gained else None
        say(fraction=progress.fraction, losses=thinned(progress.losses), seconds_left=left)


def thinned(losses: list[float]) -> list[float]:
    parts = np.array_split(losses, min(len(losses), CURVE_POINTS))
    return [round(float(part.mean()), 4) for part in parts]


def say(**message: Any) -> None:
    print(json.dumps(message), flush=True)


def train_and_embed(folder: Path) -> None:
    task, pixels = Task.read(folder), np.load(folder / PIXELS, mmap_mode="r")
    source = SMALL_NET if task.tuning.recipe.fresh else folder / PRESENT
    backbone = load_backbone(source, pixels.shape[1], seed=task.tuning.seed)
    losses = tune(backbone, pixels, task.pairs, task.tuning, task.checkpoint, Reporter())
    say(fraction=1, losses=thinned(losses), seconds_left=None)
    save_backbone(backbone, folder / CANDIDATE)
    np.save(folder / FEATURES, embed(backbone, pixels))


def training_threads() -> int:
    """One core is left for the annotators' requests and the quick rounds."""
    return max(1, min(torch.get_num_threads(), (os.cpu_count() or 1) - 1))


def configure_process() -> None:
    torch.set_num_threads(training_threads())
    torch.backends.cudnn.benchmark = True
    reuse_freed_memory()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    end_with(int(sys.argv[2]))
    configure_process()
    try:
        train_and_embed(Path(sys.argv[1]))
    except Exception as error:
        say(error=f"{type(error).__name__}: {error}")
        raise


if __name__ == "__main__":
    main()
