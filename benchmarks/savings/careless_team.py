"""python -m benchmarks.savings.careless_team FEATURES [--seeds 3]

Five simulated annotators share work: three at 3% errors, one at 30%, and one who always says "same"
(and names images at random). Each works for the same time in every team, and nobody is excluded.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.savings.checked_project import CheckedProject
from benchmarks.savings.datasets import LABEL_SECONDS, TITLES, load
from training.evidence import Source
from training.learning import Pool
from training.simulation import Dataset, Scenario, SimulatedAnnotator

SECONDS_EACH = 900
CAREFUL = 0.03


@dataclass(frozen=True)
class Team:
    title: str
    with_bad_ones: bool = True
    has_truth: bool = True
    trusted_equally: bool = False


TEAMS = (
    Team("The three good ones alone", with_bad_ones=False),
    Team("All five"),
    Team("All five, second opinions only", has_truth=False),
    Team("All five, trusted equally", trusted_equally=True),
)


def start(data: Dataset, pool: Pool, label_seconds: float, team: Team, seed: int) -> CheckedProject:
    people, learner = np.random.default_rng(seed).spawn(2)
    truth, classes = data.train_y, data.class_count
    annotators = [SimulatedAnnotator(truth, classes, people, CAREFUL) for _ in range(3)]
    if team.with_bad_ones:
        annotators.append(SimulatedAnnotator(truth, classes, people, 0.3))
        annotators.append(
            SimulatedAnnotator(truth, classes, people, 1 - 1 / classes, always_same=True)
        )
    rules = Scenario("pairs", [SECONDS_EACH], label_seconds).rules()
    project = CheckedProject(pool, classes, rules, annotators, learner, has_truth=team.has_truth)
    if team.trusted_equally:
        project.sources = [*project.sources, *[Source(error_rate=CAREFUL)] * len(annotators)]
    project.give_examples(annotators[0].examples())
    return project


def final_accuracy(project: CheckedProject, data: Dataset) -> float:
    project.work_until(SECONDS_EACH * len(project.annotators))
    guesses = project.fitted().model.probabilities(data.test_x).argmax(axis=1)
    return float(np.mean(guesses == data.test_y))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print("| Data |", *(f"{team.title} |" for team in TEAMS))
    print("|---" * (len(TEAMS) + 1) + "|")
    for name in ("fashion", "grocery"):
        data = load(options.features, name)
        pool, cells = Pool.build(data.train_x, np.random.default_rng(0)), []
        for team in TEAMS:
            runs = [
                100 * final_accuracy(start(data, pool, LABEL_SECONDS[name], team, seed), data)
                for seed in range(options.seeds)
            ]
            cells.append(f"{np.mean(runs):.1f} ({min(runs):.1f} to {max(runs):.1f}) |")
        print(f"| {TITLES[name]} |", *cells, flush=True)


if __name__ == "__main__":
    main()
