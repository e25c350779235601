"""How often the 95% interval holds the true accuracy, over simulated audits.

python -m benchmarks.reports.coverage [--audits 1000]
"""

import argparse
from dataclasses import dataclass
from itertools import product

import numpy as np

from training.evaluation.scores import NO_SUBJECT, AuditSample

ACCURACIES = (0.5, 0.7, 0.85, 0.95, 0.99)
LABEL_COUNTS = (30, 100, 400)
TYPICAL = (0.85, 100)


@dataclass(frozen=True)
class Population:
    name: str
    subject_size: float = 1
    # The correlation between two images of one subject being right.
    correlation: float = 0
    uneven_subjects: bool = False
    # The commonest of five classes over the rarest. Above 1, balanced accuracy is what is scored.
    imbalance: float = 1


POPULATIONS = (
    Population("No subjects"),
    Population("Subjects of 5, correlation 0.3", 5, 0.3),
    Population("Subjects of 5, correlation 0.9", 5, 0.9),
    Population("Subjects of uneven size (mean 10), correlation 0.5", 10, 0.5, True),
    Population("Subjects of 25, correlation 0.9", 25, 0.9),
    Population("Balanced accuracy, classes 10 to 1", imbalance=10),
    Population("Balanced accuracy, classes 10 to 1, subjects of 5", 5, 0.5, imbalance=10),
)


@dataclass(frozen=True)
class Coverage:
    held: float
    width: float
    # Of the interval that is not told the subjects.
    naive_held: float


def draw_audit(
    population: Population, accuracy: float, count: int, rng: np.random.Generator
) -> tuple[AuditSample, np.ndarray]:
    """An audit, and which of its images are right. Rarer classes are harder."""
    sizes = np.full(count, round(population.subject_size))
    if population.uneven_subjects:
        sizes = rng.geometric(1 / population.subject_size, count)
    subjects = np.repeat(np.arange(count), sizes)[:count]
    shares = np.geomspace(population.imbalance, 1, 5)
    classes = rng.choice(5, count, p=shares / shares.sum())
    hardness = np.linspace(0.2, 1.8, 5) if population.imbalance > 1 else np.ones(5)
    chance = 1 - (1 - accuracy) * hardness[classes]
    if population.correlation:
        firmness = 1 / population.correlation - 1
        chance = rng.beta(chance * firmness, (1 - chance) * firmness)
    known = subjects if population.subject_size > 1 else np.full(count, NO_SUBJECT)
    return AuditSample(classes[subjects], known), rng.random(count) < chance[subjects]


def measure_coverage(population: Population, accuracy: float, count: int, audits: int) -> Coverage:
    results = []
    for seed in range(audits):
        sample, right = draw_audit(population, accuracy, count, np.random.default_rng(seed))
        naive = AuditSample(sample.actual, np.full(count, NO_SUBJECT))
        ours, theirs = (each.estimate(right, population.imbalance > 1) for each in (sample, naive))
        held, naive_held = (each.low <= accuracy <= each.high for each in (ours, theirs))
        results.append((held, ours.high - ours.low, naive_held))
    return Coverage(*np.mean(results, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--audits", type=int, default=1000)
    audits = parser.parse_args().audits
    print("| Population | Lowest coverage | Typical width | Ignoring subjects: lowest coverage |")
    print("|---|---|---|---|")
    for population in POPULATIONS:
        settings = product(ACCURACIES, LABEL_COUNTS)
        found = {setting: measure_coverage(population, *setting, audits) for setting in settings}
        held = min(each.held for each in found.values())
        naive = min(each.naive_held for each in found.values())
        width = 100 * found[TYPICAL].width
        print(f"| {population.name} | {held:.1%} | {width:.0f} points | {naive:.1%} |", flush=True)


if __name__ == "__main__":
    main()
