"""The embedding job beside a plain float32 DataLoader loop with the Hugging Face model.

    python -m benchmarks.speed.embedding FOLDER [--body fast|strong] [--images 320] [--repeats 3]

FOLDER holds class folders. Both sides read, decode and embed the same files with DINOv2-small or
SigLIP 2, on the best device and with the model already loaded. The job also stores its
features. The plain loop is tried with and without loader processes, and the faster is the baseline.
Each repeat takes new files, and a linear probe is then cross-validated on each side's features.
"""

import argparse
import os
import shutil
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from PIL import Image, ImageOps
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torchvision.transforms import v2

from benchmarks.speed.large_project import open_data_folder
from benchmarks.speed.plain_model import NORMALISE, HubDinov2, HubSiglip, sample_files
from benchmarks.speed.timing import Seconds, in_turn, print_rates
from training.bodies.names import (
    DEFAULT_BACKBONE,
    DEFAULT_IMAGE_SIZE,
    STRONG_BACKBONE,
    STRONG_IMAGE_SIZE,
)
from training.devices import best_device, fast_dtype

WARM_UP_IMAGES = 32

Embedder = Callable[[list[Path]], tuple[Seconds, np.ndarray]]


@dataclass(frozen=True)
class Choice:
    source: str
    size: int
    plain_model: Callable[[], nn.Module]
    normalise: tuple[list[float], list[float]]


BODIES = {
    "fast": Choice(DEFAULT_BACKBONE, DEFAULT_IMAGE_SIZE, HubDinov2, NORMALISE),
    "strong": Choice(STRONG_BACKBONE, STRONG_IMAGE_SIZE, HubSiglip, ([0.5] * 3, [0.5] * 3)),
}


class Files(Dataset[Tensor]):
    def __init__(self, files: list[Path], choice: Choice) -> None:
        self.files = files
        resize = v2.Resize((choice.size,) * 2, v2.InterpolationMode.BICUBIC)
        to_float = v2.ToDtype(torch.float32, scale=True)
        normalise = v2.Normalize(*choice.normalise)
        self.transform = v2.Compose([resize, v2.PILToTensor(), to_float, normalise])

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, row: int) -> Tensor:
        return self.transform(ImageOps.exif_transpose(Image.open(self.files[row])).convert("RGB"))


@cache
def plain_model(body: str) -> nn.Module:
    return BODIES[body].plain_model().to(best_device()).eval()


def embed_plainly(body: str, loaders: int, files: list[Path]) -> tuple[Seconds, np.ndarray]:
    device, model = best_device(), plain_model(body)
    loader = DataLoader(
        Files(files, BODIES[body]),
        batch_size=32 if device.type == "cpu" else 256,
        num_workers=loaders,
        pin_memory=device.type == "cuda",
    )
    began = Seconds.now()
    with torch.inference_mode():
        parts = [model(images.to(device, non_blocking=True)) for images in loader]
    features = torch.cat(parts).cpu().numpy()
    return began.elapsed(), features


def embed_as_a_job(choice: Choice, files: list[Path]) -> tuple[Seconds, np.ndarray]:
    from annotator.core.commands import prepare_data_folder
    from annotator.image_imports.starting import start_import
    from annotator.jobs.queueing import enqueue
    from annotator.jobs.waiting import run_and_wait
    from annotator.projects.creation import create_project
    from annotator.rounds.backbones import open_backbone
    from annotator.rounds.features import active_body, load_features, unembedded_ids
    from annotator.rounds.job_kinds import EMBEDDING

    prepare_data_folder()
    project = create_project("Lot", body=choice.source, image_size=choice.size)
    names = [f"{row}{file.suffix}" for row, file in enumerate(files)]
    with TemporaryDirectory() as folder:
        for file, name in zip(files, names, strict=True):
            shutil.copy(file, Path(folder, name))
        run_and_wait(start_import(project, Path(folder), wake_worker=False))
    open_backbone(body := active_body(project))
    began = Seconds.now()
    while len(unembedded_ids(body)):
        run_and_wait(enqueue(EMBEDDING, project, wake_worker=False))
    seconds = began.elapsed()
    ids = dict(project.images.values_list("paths__path", "id"))
    return seconds, load_features(body).of(ids[name] for name in names)


class Side:
    """Takes the next lot of files each time that it is called, and keeps the features."""

    def __init__(self, embed: Embedder, lots: list[list[Path]]) -> None:
        embed(lots[0][:WARM_UP_IMAGES])
        self.embed, self.lots, self.features = embed, lots, list[np.ndarray]()

    def __call__(self) -> Seconds:
        seconds, features = self.embed(self.lots[len(self.features)])
        self.features.append(features)
        return seconds


def probe_accuracy(features: np.ndarray, classes: np.ndarray) -> float:
    probe = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=500))
    return float(np.mean(cross_val_predict(probe, features, classes, cv=KFold(5)) == classes))


def print_agreement(plain: np.ndarray, product: np.ndarray, classes: np.ndarray) -> None:
    cosine = torch.cosine_similarity(torch.from_numpy(plain), torch.from_numpy(product)).min()
    print("| Images | Probe on the plain loop's | Probe on SameKind's | Least cosine |")
    print("|---" * 4 + "|")
    accuracies = (f"{probe_accuracy(features, classes):.1%} |" for features in (plain, product))
    print(f"| {len(classes):,} |", *accuracies, f"{cosine:.6f} |")


def measure(options: argparse.Namespace, worker: ProcessPoolExecutor) -> None:
    files, classes = sample_files(options.folder, options.images * options.repeats)
    count = len(files) // options.repeats
    lots = [files[count * turn : count * (turn + 1)] for turn in range(options.repeats)]
    plain = {
        f"Plain loop, {loaders} loaders": Side(partial(embed_plainly, options.body, loaders), lots)
        for loaders in options.loaders
    }
    choice = BODIES[options.body]
    product = Side(lambda lot: worker.submit(embed_as_a_job, choice, lot).result(), lots)
    times = in_turn({**plain, "SameKind": product}, options.repeats)
    device = best_device()
    print(f"{device}, {fast_dtype(device.type)}, threads: {torch.get_num_threads()}\n")
    best = Seconds(*map(min, zip(*(times[name] for name in plain), strict=True)))
    print_rates("Images embedded", count, times, best)
    theirs, ours = (np.concatenate(side.features) for side in (next(iter(plain.values())), product))
    print_agreement(theirs, ours, classes[: len(ours)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--body", choices=BODIES, default="fast")
    parser.add_argument("--images", type=int, default=320, help="For each repeat.")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--loaders", type=int, nargs="+", default=[0, min(os.cpu_count() or 1, 8)])
    options = parser.parse_args()
    # The job has its own process, as it changes how its process allocates memory.
    with (
        TemporaryDirectory() as home,
        ProcessPoolExecutor(1, get_context("spawn"), open_data_folder, (Path(home),)) as worker,
    ):
        measure(options, worker)


if __name__ == "__main__":
    main()
