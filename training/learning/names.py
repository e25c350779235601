"""Class names as a source of evidence, whose worth the answers decide.

The names' guess about an image is a view of its class through a transformation, as any answer is.
That starts as "the name is right", as far as the labels bear the names out, and moves with each
class's examples. A name is never an answer: it only stands in for a class's missing example.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from training.evidence import Evidence
from training.learning.arrays import shares, softmax
from training.learning.pool import Pool

LEAST_GAP = 1.2  # between an image's best two scores; flatter ones could never be proved wrong
BALANCE = 3.0  # log odds that a class gains for each factor of e by which it is short of its share
MOST_BIAS = 6.0
BALANCING_STEPS = 8
SMOOTHING, SMOOTHING_STEPS = 0.8, 5
# The share of labels that the names foretell, and how likely each share is before any label.
TRUSTS, TRUST_PRIOR = np.array([0, 0.3, 0.6, 0.85, 0.98]), np.array([0.2, 0.1, 0.15, 0.25, 0.3])
LEAST_TRUST = 0.2
NAME_WEIGHT = 0.5  # in examples
FLOOR = 0.02


@dataclass(frozen=True, eq=False)
class Names:
    chances: np.ndarray
    """[N, K] the names' guess, for the K listed classes."""
    trust: float
    standing_in: np.ndarray
    """[K] the classes that have a name to go by, and no example."""

    @classmethod
    def weigh(cls, pool: Pool, evidence: Evidence) -> Self | None:
        """None where there are no hints, or the labels have shown that they mislead."""
        if evidence.hints is None:
            return None
        read = ~np.isnan(evidence.hints).all(axis=0)
        if read.sum() < 2:
            return None
        chances = guess(pool, evidence.hints)
        images, labels, _ = evidence.labels().T
        images, labels = images[read[labels]], labels[read[labels]]
        # A near miss still shows that the names mean something.
        broad = shares(np.sqrt(chances[images]))[np.arange(len(images)), labels]
        likelihood = np.log(np.outer(TRUSTS, broad * read.sum()) + 1 - TRUSTS[:, None]).sum(axis=1)
        trust = float(softmax(np.log(TRUST_PRIOR) + likelihood) @ TRUSTS)
        standing_in = read & ~evidence.exemplified(len(read))
        return cls(chances, trust, standing_in) if trust >= LEAST_TRUST else None

    def view(self, rows: np.ndarray, examples: np.ndarray) -> np.ndarray:
        """[N, C] log likelihoods of C >= K classes, given weights [E, C] of the images in `rows`.

        Each image's own weight is left out.
        """
        usual = self.chances.mean(axis=0) + 1e-9
        named = np.eye(examples.shape[1], len(usual), dtype=np.float32) * (usual > 2e-9)
        expected = self.trust * named + (1 - self.trust * named.sum(axis=1, keepdims=True)) * usual
        guesses = NAME_WEIGHT * expected + examples.T @ self.chances[rows]
        counts = NAME_WEIGHT + examples.sum(axis=0)
        lift = self.chances / usual
        totals = lift @ guesses.T
        own = np.einsum("ij,ij->i", lift[rows], self.chances[rows])[:, None] * examples
        left_out = (totals[rows] - own).clip(0) / (counts - examples)
        totals /= counts
        totals[rows] = left_out
        return np.log(totals + FLOOR, dtype=np.float32)

    def doubt(self, belief: np.ndarray) -> np.ndarray:
        """[K] the chance that the images believed to be of a class do not go by its name."""
        members = belief[:, : len(self.standing_in)]
        backing = np.einsum("ij,ij->j", members, self.chances) / (members.sum(axis=0) + 1e-6)
        return self.standing_in * (1 - self.trust * backing)

    def unclaimed(self, anchors: np.ndarray) -> np.ndarray:
        """Less the first group that each name without an example points to: that is its class."""
        best = self.chances[anchors].argmax(axis=1)
        names, first = np.unique(best, return_index=True)
        return np.delete(anchors, first[self.standing_in[names]])


def guess(pool: Pool, hints: np.ndarray) -> np.ndarray:
    """[N, K] chances from scores [N, K], evened out over the classes and among neighbours."""
    missing = np.isnan(hints)
    read = ~missing.all(axis=0)
    scores = np.where(missing, 0, hints)[:, read]
    centred = np.partition(scores - scores.mean(axis=0), -2, axis=1)
    gaps = (centred[:, -1] - centred[:, -2])[~missing.all(axis=1)]
    scores *= max(1, LEAST_GAP / max(float(np.median(gaps)), 1e-3))
    # Some names score high with any image, by far more than any class is commoner than another.
    own = softmax(scores + balancing_bias(scores, np.ones(read.sum(), dtype=bool)))
    smoothed = own
    for _ in range(SMOOTHING_STEPS):
        smoothed = (1 - SMOOTHING) * own + SMOOTHING * (pool.graph @ smoothed)
    chances = np.zeros(hints.shape, dtype=np.float32)
    chances[:, read] = shares(smoothed)
    return chances


def balancing_bias(logits: np.ndarray, movable: np.ndarray) -> np.ndarray:
    """[K] that moves the `movable` classes of `logits` [N, K] some way to equal shares."""
    logits = logits[:: -(-len(logits) // 5000)]
    bias = np.zeros(logits.shape[1], dtype=np.float32)
    for _ in range(BALANCING_STEPS):
        shortfall = -np.log(softmax(logits + bias).mean(axis=0) * len(bias))
        bias += movable * (BALANCE * shortfall - bias) / (BALANCE + 1)
        bias = bias.clip(-MOST_BIAS, MOST_BIAS)
    return bias
