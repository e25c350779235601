"""python -m benchmarks.savings.dominant_class FEATURES [--seeds 3]

Five images in six are of one varied class, as "empty" is on a camera trap: four of Fashion-MNIST's
classes merged. The other six share the rest equally, in the training and the test part alike.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.savings.datasets import load
from training.simulation import Dataset, Scenario, simulate
from training.simulation.report import summary

MERGED = (1, 3, 6, 9)
BUDGETS = (300, 600, 1200, 2400)


def mostly_one_class(
    features: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    members = [np.flatnonzero(np.isin(labels, MERGED))]
    rare = np.setdiff1d(labels, MERGED)
    size = len(members[0]) // 5 // len(rare)
    members += [rng.permutation(np.flatnonzero(labels == each))[:size] for each in rare]
    classes = np.repeat(np.arange(len(members)), [len(rows) for rows in members])
    return features[np.concatenate(members)], classes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    whole = load(options.features, "fashion")
    print("| Accuracy (balanced) |", *(f"{budget:,} s |" for budget in BUDGETS))
    print("|---" * (len(BUDGETS) + 1) + "|")
    for strategy in ("random-labels", "pairs"):
        scenario, curves = Scenario(strategy, BUDGETS), []
        for rng in map(np.random.default_rng, range(options.seeds)):
            train = mostly_one_class(whole.train_x, whole.train_y, rng)
            test = mostly_one_class(whole.test_x, whole.test_y, rng)
            curves.append(simulate(Dataset(*train, *test), scenario, rng))
        cells = [
            f"{100 * point['accuracy']:.1f} ({100 * point['balanced_accuracy']:.1f}) |"
            for point in summary(scenario, curves)["points"]
        ]
        print(f"| `{strategy}` |", *cells, flush=True)


if __name__ == "__main__":
    main()
