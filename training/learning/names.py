"""Class names as a source of evidence, whose worth the answers decide.

The names' guess about an image is a view of its class through a transformation, as any answer is.
That starts as "the name is right", as far as the labels bear the names out, and moves with each
class's examples. A name is never an answer: it only stands in for a class's missing example.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from training.constants import (
    LEAST_CHANCE,
    MOST_BIAS,
    NAME_WEIGHT,
    NEAR_MISS,
    STAND_IN_WEIGHT,
    STAND_INS,
)
from training.evidence import Evidence
from training.learning.arrays import shares, softmax
from training.learning.dominance import dominant_frequency
from training.learning.pool import Pool

# The share of labels that the names foretell, and how likely each share is before any label.
TRUSTS, TRUST_PRIOR = np.array([0, 0.3, 0.6, 0.85, 0.98]), np.array([0.2, 0.1, 0.15, 0.25, 0.3])
SMOOTHING, SMOOTHING_STEPS = 0.8, 5
FLOOR = 0.02
EVENING_STEPS = 8


@dataclass(frozen=True, eq=False)
class Names:
    chances: np.ndarray
    """[N, K] the names' guess, for the K listed classes. A name with no scores has zeros."""
    trust: float
    standing_in: np.ndarray
    """[K] the classes that have a name to go by, and no example."""

    @classmethod
    def weigh(cls, pool: Pool, evidence: Evidence) -> Self | None:
        """None where there are no hints, or the labels have shown that they mislead.

        Only labels can tell: pairs fit names that are swapped as well as they fit the right ones.
        """
        if evidence.hints is None:
            return None
        hints = evidence.hints[np.arange(len(pool))]
        read = np.asarray(~np.isnan(hints).all(axis=0))
        if read.sum() < 2:
            return None
        chances = np.zeros(hints.shape, dtype=np.float32)
        scores = np.nan_to_num(hints[:, read])
        dominated = dominant_frequency(1 + softmax(scores).sum(axis=0)) is not None
        chances[:, read] = _smoothed(pool, softmax(scores if dominated else evened(scores)))
        images, labels, _ = evidence.labels().T
        images, labels = images[read[labels]], labels[read[labels]]
        near = max(1, round(NEAR_MISS * read.sum()))
        hits = np.sum(np.sum(chances[images] >= chances[images, labels, None], axis=1) <= near)
        if (trust := trust_in(int(hits), len(labels), near / read.sum())) is None:
            return None
        return cls(chances, trust, read & ~evidence.exemplified(len(read)))

    def view(self, rows: np.ndarray, examples: np.ndarray) -> np.ndarray:
        """[N, C] log scores of C >= K classes, given the weights [E, C] of the images in `rows`.

        Each image's own weight is left out.
        """
        usual = self.chances.mean(axis=0)
        named = np.eye(examples.shape[1], len(usual), dtype=np.float32) * (usual > 0)
        has_name = named.sum(axis=1)
        expected = self.trust * named + np.outer(1 - self.trust * has_name, usual)
        # Row c, over its count, is the transformation: what images of class c are guessed to be.
        guesses = NAME_WEIGHT * expected + examples.T @ self.chances[rows]
        counts = NAME_WEIGHT + examples.sum(axis=0)
        lift = self.chances / (usual + 1e-9)
        scores = lift @ guesses.T
        own = np.einsum("ij,ij->i", lift[rows], self.chances[rows])[:, None] * examples
        left_out = (scores[rows] - own).clip(0) / (counts - examples)
        scores /= counts
        scores[rows] = left_out
        commonness = np.where(has_name, named @ usual * has_name.sum(), 1)
        return np.log(scores * commonness + FLOOR, dtype=np.float32)

    def doubt(self, belief: np.ndarray) -> np.ndarray:
        """[K] the chance that the images believed to be of a class do not go by its name."""
        members = belief[:, : len(self.standing_in)]
        backing = np.einsum("ij,ij->j", members, self.chances) / (members.sum(axis=0) + 1e-6)
        # Squared, as a group is misnamed far less often than one of its images is.
        return self.standing_in * (1 - self.trust * backing) ** 2

    def unclaimed(self, anchors: np.ndarray) -> np.ndarray:
        """Less the first group that each name without an example points to: that is its class."""
        names, first = np.unique(self.chances[anchors].argmax(axis=1), return_index=True)
        return np.delete(anchors, first[self.standing_in[names]])


def trust_in(hits: int, labels: int, luck: float) -> float | None:
    """The share of labels that names foretell beyond `luck`. None where they seem to mislead."""
    rates = TRUSTS + (1 - TRUSTS) * luck
    likelihood = hits * np.log(rates) + (labels - hits) * np.log(1 - rates)
    posterior = softmax(np.log(TRUST_PRIOR) + likelihood)
    return float(posterior @ TRUSTS) if posterior[TRUSTS > 0.5].sum() >= LEAST_CHANCE else None


def stand_ins(chances: np.ndarray, answered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows [S] and weighted targets [S, K]: each class's likeliest images, of those unanswered.

    They add a little to every class's scores, so that those with examples gain no head start.
    """
    free = np.setdiff1d(np.arange(len(chances)), answered)
    count, classes = min(STAND_INS, len(free)), chances.shape[1]
    if not count:
        return free, np.zeros((0, classes), dtype=np.float32)
    best = free[np.argpartition(-chances[free], count - 1, axis=0)[:count]]
    rows, places = np.unique(best, return_inverse=True)
    targets = np.zeros((len(rows), classes), dtype=np.float32)
    weights = shares(np.take_along_axis(chances, best, axis=0).T ** 3).T
    targets[places.reshape(best.shape), np.arange(classes)] = STAND_IN_WEIGHT * weights
    return rows, targets


def evened(logits: np.ndarray) -> np.ndarray:
    """[N, K] with a small bias towards equal classes: some names score high with any image."""
    return logits + evening_bias(logits[:: len(logits) // 5000 + 1])


def evening_bias(sample: np.ndarray) -> np.ndarray:
    """[K] for a `sample` [n, K] of logits."""
    bias = np.zeros(sample.shape[1], dtype=np.float32)
    for _ in range(EVENING_STEPS):
        bias = evened_further(bias, softmax(sample + bias).mean(axis=0))
    return bias


def evened_further(bias: np.ndarray, class_shares: np.ndarray) -> np.ndarray:
    """One step, from the `class_shares` [K] that the present `bias` [K] gives."""
    shortfall = -np.log(class_shares * len(bias), dtype=np.float32)
    return (0.75 * (bias + shortfall)).clip(-MOST_BIAS, MOST_BIAS)


def _smoothed(pool: Pool, own: np.ndarray) -> np.ndarray:
    """[N, K] chances, each image's mixed with its neighbours'."""
    smoothed = own
    for _ in range(SMOOTHING_STEPS):
        smoothed = (1 - SMOOTHING) * own + SMOOTHING * (pool.graph @ smoothed)
    return shares(smoothed)
