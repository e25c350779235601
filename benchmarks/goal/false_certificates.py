"""How often labels that are just short of the goal get a certificate, with simulated annotators.

    python -m benchmarks.goal.false_certificates [--runs 1000] [--error-rate 0.05]

Each run freezes labels with one error too many, and makes attempt after attempt on them. Nothing
is mended in between, so every attempt is another chance of a false certificate.
"""

import argparse

import numpy as np

from training.goal.bounds import Bound
from training.goal.checking import Check, Frozen, Opinion, Outcome
from training.planning import Question, Rules
from training.simulation import SimulatedAnnotator
from training.simulation.goal import follow

DECOYS = 300


def run(options: argparse.Namespace, rng: np.random.Generator) -> tuple[bool, bool]:
    """Whether a certificate was given, and whether it claimed more than was so."""
    count, classes = options.images, options.classes
    images = np.arange(count)
    truth = images % classes
    # The first image of each class is its reference.
    too_many = Bound(count, options.goal, 0.05).allowed + 1
    wrong = rng.choice(images[classes:], too_many, replace=False)
    labels = truth.copy()
    labels[wrong] = (truth[wrong] + 1) % classes
    annotator = SimulatedAnnotator(truth, classes, rng, options.error_rate)
    # Some of the decoys rest on wrong labels, as they might in a project.
    lookalikes = {
        int(row): int(labels[row] - 1) % classes for row in rng.permutation(count)[:DECOYS]
    }

    def answer(question: Question) -> list[Opinion]:
        first, *others = question.images
        if not others:
            return [Opinion(first, None, annotator.label(first))]
        said = annotator.compare(first, tuple(others))
        return [Opinion(other, first, int(same)) for other, same in zip(others, said, strict=True)]

    # A batch ends only where the sample could first pass, so no chance of passing is missed.
    rules = Rules(seconds={"label": 17.6})
    for attempt in range(1, options.attempts + 1):
        frozen = Frozen(images, labels, int(rng.integers(2**62)))
        begun = Check(frozen, options.goal, attempt, rules, [], range(classes))
        check, outcome = follow(begun, lookalikes, set(), 0, answer, rng, batch=count)
        if outcome is Outcome.PASSED:
            labels[list(check.corrections)] = list(check.corrections.values())
            return True, bool(np.mean(labels == truth) < check.accuracy_low - 1e-9)
    return False, False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--images", type=int, default=2640)
    parser.add_argument("--classes", type=int, default=81)
    parser.add_argument("--goal", type=float, default=0.98)
    parser.add_argument("--error-rate", type=float, default=0.0)
    parser.add_argument("--attempts", type=int, default=3)
    options = parser.parse_args()
    runs = [run(options, np.random.default_rng(seed)) for seed in range(options.runs)]
    given, false = np.sum(runs, axis=0)
    print(f"{options.runs:,} runs: {given} certificates, of which {false} were false.")


if __name__ == "__main__":
    main()
