"""python -m benchmarks.savings.careless_team FEATURES [--seeds 3]

Five simulated annotators share work: three at 3% errors, one at 30%, and one who always says "same"
(and names images at random). Nobody is checked or excluded: the learner has only their answers.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.savings.datasets import LABEL_SECONDS, TITLES, load
from training.evidence import Source
from training.learning import Pool
from training.simulation import Dataset, Scenario, SimulatedAnnotator
from training.simulation.project import SimulatedProject

SECONDS_EACH = 900
TEAMS = ("the three good ones alone", "all five", "all five, trusted equally")


def final_accuracy(data: Dataset, pool: Pool, label_seconds: float, team: str, seed: int) -> float:
    people, learner = np.random.default_rng(seed).spawn(2)
    truth, classes = data.train_y, data.class_count
    annotators = [SimulatedAnnotator(truth, classes, people, 0.03) for _ in range(3)]
    if team != TEAMS[0]:
        annotators.append(SimulatedAnnotator(truth, classes, people, 0.3))
        annotators.append(SimulatedAnnotator(truth, classes, people, 1 - 1 / classes, None, True))
    rules = Scenario("pairs", [SECONDS_EACH], label_seconds).rules()
    project = SimulatedProject(pool, classes, rules, annotators, learner)
    if team == TEAMS[2]:
        project.sources = [*project.sources, *[Source(error_rate=0.03)] * len(annotators)]
    project.give_examples(annotators[0].examples())
    project.work_until(SECONDS_EACH * len(annotators))
    guesses = project.fitted().model.probabilities(data.test_x).argmax(axis=1)
    return float(np.mean(guesses == data.test_y))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print("| Data |", *(f"{team.capitalize()} |" for team in TEAMS))
    print("|---" * (len(TEAMS) + 1) + "|")
    for name in ("fashion", "grocery"):
        data = load(options.features, name)
        pool, cells = Pool.build(data.train_x, np.random.default_rng(0)), []
        for team in TEAMS:
            runs = [
                100 * final_accuracy(data, pool, LABEL_SECONDS[name], team, seed)
                for seed in range(options.seeds)
            ]
            cells.append(f"{np.mean(runs):.1f} ({min(runs):.1f} to {max(runs):.1f}) |")
        print(f"| {TITLES[name]} |", *cells, flush=True)


if __name__ == "__main__":
    main()
