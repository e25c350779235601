"""python -m benchmarks.savings.rare_classes FEATURES [--seeds 3]

A cold start on classes as unequal as 50 to 1, where every image comes in a burst of one to five.
A burst is one image's features with a little noise added to each copy. The test part is unchanged.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.savings.datasets import TITLES, load
from training.simulation import Dataset, Scenario, simulate
from training.simulation.report import summary

COMMONEST = 180
BUDGETS = (300, 600, 1200, 2400)


def unequal_bursts(data: Dataset, rng: np.random.Generator) -> Dataset:
    sizes = rng.permutation(np.geomspace(COMMONEST, COMMONEST / 50, data.class_count).round())
    members = [
        rng.permutation(np.flatnonzero(data.train_y == index)) for index in range(len(sizes))
    ]
    rows = np.concatenate([some[: int(size)] for some, size in zip(members, sizes, strict=True)])
    rows = np.repeat(rows, rng.integers(1, 6, len(rows)))
    noise = rng.standard_normal((len(rows), data.train_x.shape[1]), dtype=np.float32)
    features = data.train_x[rows] + 0.1 * data.train_x.std(axis=0) * noise
    hints = None if data.hints is None else data.hints[rows]
    return replace(data, train_x=features, train_y=data.train_y[rows], hints=hints)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print("| Balanced accuracy (classes found) |", *(f"{budget:,} s |" for budget in BUDGETS))
    print("|---" * (len(BUDGETS) + 1) + "|")
    for name in ("fashion", "cifar10h"):
        data = load(options.features, name)
        for strategy in ("random-labels", "pairs"):
            scenario = Scenario(strategy, BUDGETS, cold=True)
            rngs = map(np.random.default_rng, range(options.seeds))
            curves = [simulate(unequal_bursts(data, rng), scenario, rng) for rng in rngs]
            cells = [
                f"{100 * point['balanced_accuracy']:.1f} ({point['classes_found']:.1f}) |"
                for point in summary(scenario, curves)["points"]
            ]
            print(f"| {TITLES[name]}, `{strategy}` |", *cells, flush=True)


if __name__ == "__main__":
    main()
