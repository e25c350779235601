"""One training run: a body, then the test accuracy of each head on it."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import Tensor, nn

from benchmarks.sufficient_labels.datasets import Part
from training.bodies.body import Body
from training.bodies.scratch import lenet5, resnet18_small
from training.deep import two_step
from training.deep.augment import Augmentation
from training.deep.descent import one_cycle, paper_steps
from training.deep.pairs import FixedPairs, Indices, OnlinePairs, PairSource
from training.devices import best_device
from training.losses.labels import LABEL_LOSSES

HEADS = ("hinge", "cross-entropy")
LABELS_PER_CLASS = (1, 3, 10, 100)
LABEL_DRAWS = 5
ONLINE = "online"
CLASS_COUNT = 10


@dataclass(frozen=True)
class Run:
    dataset: str
    supervision: str  # A head's name for end-to-end training, "online", or a number of pairs.
    images: int  # The first so many of the training part.
    epochs: int
    full_schedule: bool = False

    @property
    def key(self) -> str:
        shape = "paper" if self.full_schedule else "one-cycle"
        return f"{self.dataset} {self.supervision} {self.images}x{self.epochs} {shape}"

    def schedule(self) -> two_step.Schedule:
        # The short schedule's step sizes were chosen on the last 10,000 training images of MNIST.
        short_rate = {"hinge": 0.025, "cross-entropy": 0.1, ONLINE: 0.1}.get(self.supervision, 0.05)
        crop_and_flip = Augmentation(shift=0.125, flips=True)
        return two_step.Schedule(
            self.epochs,
            learning_rate=0.1 if self.full_schedule else short_rate,
            shape=paper_steps if self.full_schedule else one_cycle,
            augmentation=Augmentation() if self.dataset == "mnist" else crop_and_flip,
        )


def perform(run: Run, train: Part, test: Part, seed: int) -> dict[str, Any]:
    """`accuracy` holds percentages by "HEAD/LABELS": a count for each class, "typical" or "all".

    `misplaced` says, for each draw of one label a class, whether the body misplaces one of them.
    """
    start, rng = time.process_time(), np.random.default_rng(seed)
    torch.manual_seed(seed)
    train = Part(train.pixels[: run.images], train.labels[: run.images])
    body = _new_body(run.dataset, train)
    if run.supervision in HEADS:
        loss = LABEL_LOSSES[run.supervision]
        head = two_step.train_end_to_end(
            body, train.pixels, train.labels, run.schedule(), rng, loss
        )
        test_features = two_step.features_of(body, test.pixels)
        accuracy = {f"{run.supervision}/all": _accuracy(head, test_features, test)}
        misplaced: dict[str, list[bool]] = {}
    else:
        two_step.train_body(body, train.pixels, _pairs(run, train, rng), run.schedule(), rng)
        accuracy, misplaced = _try_heads(run, body, train, test, rng)
    seconds = round(time.process_time() - start)
    return {"accuracy": accuracy, "misplaced": misplaced, "cpu_seconds": seconds}


def _new_body(dataset: str, train: Part) -> Body:
    net = (lenet5 if dataset == "mnist" else resnet18_small)(train.pixels.shape[-1])
    mean, std = train.pixels.mean() / 255, train.pixels.std() / 255
    return Body(net, float(mean), float(std)).to(best_device())


def _pairs(run: Run, train: Part, rng: np.random.Generator) -> PairSource:
    if run.supervision == ONLINE:
        return OnlinePairs(train.labels)
    return FixedPairs.sample(train.labels, int(run.supervision), rng)


def _try_heads(
    run: Run, body: Body, train: Part, test: Part, rng: np.random.Generator
) -> tuple[dict[str, float], dict[str, list[bool]]]:
    features, test_features = (two_step.features_of(body, part.pixels) for part in (train, test))
    points = features.float().cpu().numpy()
    means = np.stack([points[train.labels == each].mean(axis=0) for each in range(CLASS_COUNT)])
    is_misplaced = (points @ means.T).argmax(axis=1) != train.labels

    def score(loss: str, rows: Indices) -> float:
        labels = train.labels[rows]
        head = two_step.train_head(features[rows], labels, CLASS_COUNT, LABEL_LOSSES[loss])
        return _accuracy(head, test_features, test)

    accuracy, misplaced = {}, {}
    counts = LABELS_PER_CLASS if run.dataset == "mnist" else (1,)
    for loss, count in [("hinge", 1), *(("cross-entropy", count) for count in counts)]:
        draws = [two_step.labels_per_class(train.labels, count, rng) for _ in range(LABEL_DRAWS)]
        accuracy[f"{loss}/{count}"] = float(np.mean([score(loss, rows) for rows in draws]))
        if count == 1:
            misplaced[loss] = [bool(is_misplaced[rows].any()) for rows in draws]
    typical = _typical_rows(points)
    return accuracy | {f"{loss}/typical": score(loss, typical) for loss in HEADS}, misplaced


def _typical_rows(points: np.ndarray) -> Indices:
    """The image nearest to each k-means centre. No label plays a part in the choice."""
    return KMeans(CLASS_COUNT, n_init=10, random_state=0).fit_transform(points).argmin(axis=0)


def _accuracy(head: nn.Linear, features: Tensor, test: Part) -> float:
    return 100 * float((head(features).argmax(dim=1).cpu().numpy() == test.labels).mean())
