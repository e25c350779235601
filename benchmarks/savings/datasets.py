"""The data sets, from the files that `benchmarks.savings.features` writes."""

from pathlib import Path

import numpy as np

from annotator.tables.votes import read_votes
from training.evidence.hints import likeness
from training.simulation import Dataset

TITLES = {
    "grocery": "Grocery",
    "fashion": "Fashion-MNIST",
    "cifar10h": "CIFAR-10H",
    "omniglot": "Omniglot",
}
LABEL_SECONDS = {"grocery": 17.6, "fashion": 4.2, "cifar10h": 4.2, "omniglot": 17.6}
MARK_SECONDS = {"grocery": 14_400, "fashion": 2400, "cifar10h": 2400, "omniglot": 7200}


def load(features: Path, name: str, votes: Path | None = None, names: str = "names") -> Dataset:
    """`names` picks the vectors that give the hints: "names", or the meaningless "codes"."""
    with np.load(features / f"{name}.npz") as file:
        counts = None
        if votes:
            counts = read_votes(votes, file["train_paths"].tolist(), file["classes"].tolist())
        x, y = file["train_x"], file["train_y"]
        hints = likeness(x, file[names]) if names in file else None
        return Dataset(x, y, file["test_x"], file["test_y"], counts, hints)
