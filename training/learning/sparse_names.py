"""The class names as evidence, as in `names.py`, keeping each image's few best guesses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from training.constants import NAME_WEIGHT, NEAR_MISS, STAND_IN_WEIGHT, STAND_INS
from training.evidence import Evidence
from training.learning.arrays import highest, in_chunks, scaled_rows, softmax, table, top_of_rows
from training.learning.dominance import dominant_frequency
from training.learning.names import FLOOR, SMOOTHING, Names, evening_bias, trust_in
from training.learning.pool import Pool

GUESSES = 8
LEAST_GUESS = 0.005
SMOOTHING_STEPS = 3
SAMPLE_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class SparseNames:
    chances: sparse.csr_array
    """[N, K] the names' guess. What a row lacks of one is no guess at all."""
    trust: float
    read: np.ndarray
    """[K] the classes that have a name to go by."""

    @classmethod
    def weigh(cls, pool: Pool, evidence: Evidence) -> Self | None:
        """None where there are no hints, or the labels have shown that they mislead."""
        if (hints := evidence.hints) is None:
            return None
        count, classes = hints.shape
        sample = hints[np.arange(0, count, count * classes // SAMPLE_CELLS + 1)]
        read = np.asarray(~np.isnan(sample).all(axis=0))
        if read.sum() < 2:
            return None
        sample, columns = np.nan_to_num(sample[:, read]), np.flatnonzero(read)
        dominated = dominant_frequency(1 + softmax(sample).sum(axis=0)) is not None
        bias = np.float32(0) if dominated else evening_bias(sample)
        parts = []
        for rows in in_chunks(np.arange(count), classes):
            chances = softmax(np.nan_to_num(hints[rows][:, read]) + bias)
            best = highest(chances, GUESSES)
            guesses = np.take_along_axis(chances, best, axis=1).ravel()
            at = np.repeat(np.arange(len(rows)), best.shape[1])
            parts.append(table(at, columns[best.ravel()], guesses, (len(rows), classes)))
        smoothed = _smoothed(pool, sparse.vstack(parts))
        images, labels, _ = evidence.labels().T
        images, labels = images[read[labels]], labels[read[labels]]
        near = max(1, round(NEAR_MISS * len(columns)))
        foretold = top_of_rows(smoothed[images], near).tocoo()
        trust = trust_in(
            np.sum(foretold.col == labels[foretold.row]), len(labels), near / len(columns)
        )
        return None if trust is None else cls(smoothed, trust, read)

    @classmethod
    def of(cls, names: Names) -> Self:
        chances = sparse.csr_array(names.chances * (names.chances > LEAST_GUESS))
        return cls(chances, names.trust, np.asarray(names.chances.any(axis=0)))

    def grown(self, count: int, classes: int) -> Self:
        """With no guess for the images and classes that have come since."""
        chances = self.chances.copy()
        chances.resize((count, classes))
        return replace(self, chances=chances, read=np.pad(self.read, (0, classes - len(self.read))))

    def doubt(self, belief: sparse.csr_array, exemplified: np.ndarray) -> np.ndarray:
        """[K] the chance that the images believed to be of a class do not go by its name."""
        standing_in = self.read & ~exemplified[: len(self.read)]
        members = belief[:, : len(self.read)]
        backing = members.multiply(self.chances).sum(axis=0) / (members.sum(axis=0) + 1e-6)
        return standing_in * (1 - self.trust * backing) ** 2

    def unclaimed(self, anchors: np.ndarray, exemplified: np.ndarray) -> np.ndarray:
        """Less the first group that each name without an example points to: that is its class."""
        if not len(anchors):
            return anchors
        names, first = np.unique(self.chances[anchors].argmax(axis=1), return_index=True)
        return np.delete(anchors, first[(self.read & ~exemplified)[names]])


class NameView:
    """`Names.view` for any rows, given the weights `examples` [N, C] of the placed images."""

    def __init__(self, names: SparseNames, examples: sparse.csr_array) -> None:
        self._chances, self._examples = names.chances, examples
        count, (_, classes) = len(names.read), examples.shape
        self._usual = names.chances.mean(axis=0).astype(np.float32) + np.float32(1e-3 / count)
        named = np.flatnonzero(names.read)
        own_names = table(named, named, NAME_WEIGHT * names.trust, (count, classes))
        self._guesses = sparse.csr_array(own_names + names.chances.T @ examples)
        self._counts = NAME_WEIGHT + examples.sum(axis=0)
        self._unguessed = (self._counts - self._guesses.sum(axis=0)).clip(0)
        self._commonness = np.ones(classes, dtype=np.float32)
        self._commonness[named] = self._usual[named] / self._usual[named].mean()

    def at(self, rows: np.ndarray) -> np.ndarray:
        """[n, C] log scores. Each image's own weight is left out."""
        chances, own = self._chances[rows], self._examples[rows].tocoo()
        lift = chances.copy()
        lift.data /= self._usual[lift.indices]
        guessed = chances.sum(axis=1).clip(0, 1)[:, None]
        scores = (lift @ self._guesses).toarray()
        scores += guessed * self._unguessed + (1 - guessed) * self._counts
        echo = lift.multiply(chances).sum(axis=1)[own.row] * own.data
        left_out = (scores[own.coords] - echo).clip(0) / (self._counts[own.col] - own.data)
        scores /= self._counts
        scores[own.coords] = left_out
        return np.log(scores * self._commonness + FLOOR, dtype=np.float32)


def stand_ins(chances: sparse.csr_array, answered: np.ndarray) -> sparse.csr_array:
    """[N, K] weighted targets: each class's likeliest images, of those not `answered`."""
    free = np.ones(chances.shape[0], dtype=bool)
    free[answered] = False
    likely = scaled_rows(chances, free)
    likely.eliminate_zeros()
    best = top_of_rows(likely.T.tocsr(), STAND_INS).power(3)
    return scaled_rows(best, STAND_IN_WEIGHT / (best.sum(axis=1) + 1e-9)).T.tocsr()


def _smoothed(pool: Pool, own: sparse.csr_array) -> sparse.csr_array:
    """Each image's guesses, mixed with its neighbours'."""
    mixing = scaled_rows(pool.graph, SMOOTHING / (pool.graph.sum(axis=1) + 1e-9))
    smoothed = own
    for _ in range(SMOOTHING_STEPS):
        parts = []
        for rows in in_chunks(np.arange(len(pool)), 100):
            parts.append(part := (1 - SMOOTHING) * own[rows] + mixing[rows] @ smoothed)
            part.data *= part.data > LEAST_GUESS
            part.eliminate_zeros()
        smoothed = sparse.vstack(parts)
    return smoothed
