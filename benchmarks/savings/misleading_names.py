"""python -m benchmarks.savings.misleading_names FEATURES [--seeds 5]

Test accuracy after 200 answers from a cold start: with the true class names, with none, with codes
that mean nothing (n01, n02, …), and with the true names dealt to the wrong classes.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.savings.datasets import LABEL_SECONDS, TITLES, load
from training.learning import Pool
from training.simulation import Dataset, Scenario
from training.simulation.run import start_project

ANSWERS = 200


def accuracy(data: Dataset, pool: Pool, label_seconds: float, seed: int) -> float:
    scenario = Scenario("pairs", [0], label_seconds, cold=True)
    project = start_project(data, scenario, np.random.default_rng(seed), pool)
    project.work_until(np.inf, most_questions=ANSWERS)
    predicted = project.fitted().model.probabilities(data.test_x).argmax(axis=1)
    return float(np.mean(predicted == data.test_y))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    print(
        "| Mean ± standard error | True names | No names | Codes | Shuffled |\n" + "|---" * 5 + "|"
    )
    for name, title in TITLES.items():
        data, codes = (load(options.features, name, names=key) for key in ("names", "codes"))
        pool, runs = Pool.build(data.train_x, np.random.default_rng(0)), []
        for seed in range(options.seeds):
            shuffled = np.random.default_rng(seed).permutation(data.hints, axis=1)  # type: ignore[arg-type]
            kinds = data, replace(data, hints=None), codes, replace(data, hints=shuffled)
            runs.append([100 * accuracy(each, pool, LABEL_SECONDS[name], seed) for each in kinds])
        errors = np.std(runs, axis=0, ddof=1) / np.sqrt(len(runs))
        cells = (f"{m:.1f} ± {e:.1f} |" for m, e in zip(np.mean(runs, axis=0), errors, strict=True))
        print(f"| {title} |", *cells, flush=True)


if __name__ == "__main__":
    main()
