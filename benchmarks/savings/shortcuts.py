"""What the shortcuts for large projects cost in accuracy, forced on small real ones.

    python -m benchmarks.savings.shortcuts FEATURES [--data grocery omniglot] [--seeds 2]

A simulated annotator, who errs 5% of the time, answers the planner's questions. Every learner is
then given the same answers. One that goes on from the last round fits from nothing on 85% of them,
which is about as stale as it gets, and takes the rest in three rounds.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.savings.datasets import LABEL_SECONDS, TITLES
from training.evidence import Evidence
from training.evidence.hints import likeness
from training.learning import Fit, Pool, fit, quick_round, training_set
from training.simulation import Dataset, Scenario
from training.simulation.run import start_project

ANSWERS = (300, 1000)
SHARES = (0.85, 0.9, 0.95, 1)
# Whether beliefs are sparse and the head is the class means, and whether rounds go on.
LEARNERS = {
    "Dense, from nothing": (False, False),
    "Dense, then going on": (False, True),
    "Sparse, from nothing": (True, False),
    "Sparse, then going on": (True, True),
}


@contextmanager
def as_if_large(sparse: bool) -> Iterator[None]:
    with (
        patch.multiple(quick_round, SMALL_POOL=0, _is_dense=lambda *_: not sparse),
        patch.object(training_set, "_is_fitted", lambda *_: not sparse),
    ):
        yield


def split(features: Path, name: str) -> Dataset:
    """A quarter of the training images is held out, so no test image is used."""
    with np.load(features / f"{name}.npz") as file:
        x, y, names = file["train_x"], file["train_y"], file.get("names")
    held, rest = np.split(np.random.default_rng(0).permutation(len(y)), [len(y) // 4])
    hints = None if names is None else likeness(x[rest], names)
    return Dataset(x[rest], y[rest], x[held], y[held], hints=hints)


def learn(pool: Pool, evidence: Evidence, classes: int, sparse: bool, going_on: bool) -> Fit:
    memory, (pairs, labels) = None, evidence.answers
    with as_if_large(sparse):
        for share in SHARES if going_on else [1]:
            some = pairs.take(np.arange(int(share * len(pairs))))
            so_far = Evidence([some, labels], sources=evidence.sources, hints=evidence.hints)
            fitted = fit(pool, so_far, classes, rng=np.random.default_rng(0), memory=memory)
            memory = fitted.memory
    return fitted


def measure(data: Dataset, pool: Pool, label_seconds: float, seed: int) -> np.ndarray:
    """[answers, learners, 2] the share right of the pool's labels, and of held-out predictions."""
    scenario = Scenario("pairs", [0], label_seconds, error_rate=0.05, cold=data.hints is not None)
    project, scores = start_project(data, scenario, np.random.default_rng(seed), pool), []
    for count in ANSWERS:
        project.work_until(np.inf, most_questions=count)
        for way in LEARNERS.values():
            fitted = learn(pool, project.evidence(), data.class_count, *way)
            predicted = fitted.model.probabilities(data.test_x).argmax(axis=1)
            scores.append(
                [np.mean(fitted.label == data.train_y), np.mean(predicted == data.test_y)]
            )
    return np.reshape(scores, (len(ANSWERS), len(LEARNERS), 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--data", nargs="+", choices=TITLES, default=["grocery", "omniglot"])
    parser.add_argument("--seeds", type=int, default=2)
    options = parser.parse_args()
    print("| Data | Answers |", " | ".join(LEARNERS), "|\n" + "|---" * (2 + len(LEARNERS)) + "|")
    for name in options.data:
        data = split(options.features, name)
        pool = Pool.build(data.train_x, np.random.default_rng(0))
        runs = [measure(data, pool, LABEL_SECONDS[name], seed) for seed in range(options.seeds)]
        for count, row in zip(ANSWERS, 100 * np.mean(runs, axis=0), strict=True):
            cells = " | ".join(f"{labels:.1f} / {model:.1f}" for labels, model in row)
            print(f"| {TITLES[name]} | {count:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
