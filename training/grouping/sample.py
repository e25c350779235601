"""A random sample of pairs, which measures the groups and never shapes them.

Two images taken at random are hardly ever one individual. So a pair is a random image with either a
member of its group or a look-alike outside it, and weighs the inverse of its chance of being drawn.
The weights hold for any later groups too.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from training.grouping.parts import renumbered

LEAST_ANSWERS = 20
LEAST_REACH, REACH = 30, 3  # look-alikes that can be drawn: so many, or so many groups' worth
REDRAWS = 1000
# The best F1 that a cosine alone reaches on the sample, below which the features are too weak.
WEAK = 0.45


def draw_pair(
    anchor: int, reduced: np.ndarray, group: np.ndarray, rng: np.random.Generator
) -> tuple[int, float]:
    """A partner for this row, and the pair's weight. There must be another row."""
    mates = np.flatnonzero(group == group[anchor])
    outsiders = len(group) - len(mates)
    share = 0.5 if len(mates) > 1 and outsiders else 1
    if len(mates) > 1 and rng.random() < share:
        return int(rng.choice(mates[mates != anchor])), (len(mates) - 1) / share
    usual_size = np.sum(np.bincount(group) ** 2) / len(group)
    reach = min(max(LEAST_REACH, int(REACH * usual_size)), outsiders)
    distance = -(reduced @ reduced[anchor])
    distance[mates] = np.inf
    near = np.argpartition(distance, reach - 1)[:reach]
    chances = 1 / (np.arange(reach) + reach / 10)
    chances /= chances.sum()
    rank = rng.choice(reach, p=chances)
    return int(near[np.argsort(distance[near])[rank]]), 1 / (share * float(chances[rank]))


class Sample(NamedTuple):
    """The pairs that have been answered, as arrays [S]."""

    first: np.ndarray
    second: np.ndarray
    weight: np.ndarray
    same: np.ndarray
    cosine: np.ndarray


class Estimate(NamedTuple):
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Estimates:
    individuals: Estimate
    precision: Estimate
    """Of the pairs within groups, the share that show one individual."""
    recall: Estimate
    """Of the pairs that show one individual, the share that are within groups."""


def estimate(sample: Sample, group: np.ndarray, error_rate: float = 0) -> Estimates | None:
    """By a Bayesian bootstrap, allowing for answers that err at this rate. None from too few."""
    if len(sample.same) < LEAST_ANSWERS:
        return None
    sizes, counts = np.unique(np.bincount(renumbered(group)), return_counts=True)
    images, within = sizes * counts, np.sum(counts * sizes * (sizes - 1))
    error_rate = min(error_rate, 0.25)
    same = (sample.same - error_rate) / (1 - 2 * error_rate)
    # Half a mistake of each kind, so that a flawless sample still leaves an interval.
    together = np.append(group[sample.first] == group[sample.second], [True, False])
    same, weight = np.append(same, [0, 1]), np.append(sample.weight, [sample.weight.mean()] * 2)
    shares = np.append(np.ones(len(sample.same)), [0.5, 0.5])
    redrawn = np.random.default_rng(0).gamma(shares, size=(REDRAWS, len(shares)))
    shares = np.vstack([np.floor(shares), redrawn])

    paired = shares @ (weight * together)
    right = shares @ (weight * together * same)
    precision = np.divide(right, paired, np.ones(len(shares)), where=paired > 0).clip(0, 1)
    missed = (len(group) * shares @ (weight * ~together * same) / shares.sum(axis=1)).clip(0)
    recall = (precision * within + 1e-9) / (precision * within + missed + 1e-9)
    most, fewest = _individuals(sizes, images, precision, missed)
    low, high = _with_interval(fewest).low, _with_interval(most).high
    individuals = Estimate(float(most[0] + fewest[0]) / 2, low, high)
    return Estimates(individuals, _with_interval(precision), _with_interval(recall))


def _individuals(
    sizes: np.ndarray, images: np.ndarray, precision: np.ndarray, missed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Two counts, as the sample says how many pairs are missed but hardly where.

    Either all groups miss their share, or the smallest are strays from groups of the usual size.
    An image counts as one over the number of images that its individual has.
    """
    mates, squares = 1 + precision[:, None] * (sizes - 1), np.sum(images * sizes)
    spread = np.sum(images / (mates + missed[:, None] / squares * sizes), axis=1)
    strays = missed[:, None] * images.sum() / (2 * squares)
    left = (np.cumsum(images) - strays).clip(0, images)
    gathered = np.sum(left / mates, axis=1).clip(1)
    return np.maximum(spread, gathered), np.minimum(spread, gathered)


def _with_interval(values: np.ndarray) -> Estimate:
    value, (low, high) = float(values[0]), np.quantile(values[1:], [0.025, 0.975]).tolist()
    return Estimate(value, min(low, value), max(high, value))


def cosine_f1(sample: Sample) -> float:
    """How well the best cut of the cosine tells the sample's "same" from its "different"."""
    order = np.argsort(-sample.cosine)
    weight, same = sample.weight[order], sample.same[order]
    return float(np.max(2 * np.cumsum(weight * same) / (np.cumsum(weight) + weight[same].sum())))


def features_are_weak(sample: Sample) -> bool | None:
    """None from too few answers."""
    return cosine_f1(sample) < WEAK if len(sample.same) >= LEAST_ANSWERS else None
