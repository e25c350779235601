"""The data sets, from the files that `benchmarks.savings.features` writes."""

from pathlib import Path

import numpy as np

from annotator.tables.votes import read_votes
from training.simulation import Dataset

LABEL_SECONDS = {"fashion": 4.2, "grocery": 17.6, "cifar10h": 4.2}
MARK_SECONDS = {"fashion": 9600, "grocery": 14_400, "cifar10h": 9600}
TITLES = {"fashion": "Fashion-MNIST", "grocery": "Grocery", "cifar10h": "CIFAR-10H"}


def load(features: Path, name: str, votes: Path | None = None) -> Dataset:
    with np.load(features / f"{name}.npz") as file:
        counts = None
        if votes:
            counts = read_votes(votes, file["train_paths"].tolist(), file["classes"].tolist())
        return Dataset(file["train_x"], file["train_y"], file["test_x"], file["test_y"], counts)
