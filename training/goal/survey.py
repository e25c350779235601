"""How likely each label is to be wrong, over the pool and the held-out images alike."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from training.constants import (
    LOOKALIKE_CLASSES,
    NEIGHBOUR_SHARPNESS,
    NEIGHBOUR_WEIGHT,
    NEIGHBOURS,
    USUAL_MISSES,
)
from training.learning import Fit
from training.learning.arrays import shares, softmax

PLAUSIBLE = 4
ROWS_AT_ONCE = 2000
LEAST_NOVELTY = 0.1  # The learner always keeps a little belief for unseen classes.
SURE_DOUBT = 0.02
LEAST_VOTE = 0.02


class Word(NamedTuple):
    """That a held-out image is, or is not, of one of these classes."""

    image: int
    classes: tuple[int, ...]
    holds: bool
    error: float
    compared: bool


class Beliefs(NamedTuple):
    """[H, k] the likeliest classes and their chances; and [H] the same from appearance alone."""

    classes: np.ndarray
    chances: np.ndarray
    guess: np.ndarray
    sureness: np.ndarray


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Raw features [H, D]. Their rows follow the pool's. Belief flows to them, and never back."""

    features: np.ndarray
    words: Sequence[Word] = ()

    def beliefs(self, fit: Fit) -> Beliefs:
        width, start = min(PLAUSIBLE, fit.class_count), len(fit.pool)
        classes = np.zeros((len(self.features), width), np.int64)
        chances = np.zeros(classes.shape, np.float32)
        guess, sureness = np.full(len(classes), -1), np.zeros(len(classes))
        parts = defaultdict(list)
        for word in self.words:
            parts[(word.image - start) // ROWS_AT_ONCE].append(word)
        for first in range(0, len(classes) if width else 0, ROWS_AT_ONCE):
            rows = slice(first, first + ROWS_AT_ONCE)
            belief = _by_appearance(fit, self.features[rows])
            guess[rows], sureness[rows] = belief.argmax(axis=1), belief.max(axis=1)
            for word in parts[first // ROWS_AT_ONCE]:
                rivals = 1 if word.compared else min(max(fit.class_count - 1, 1), LOOKALIKE_CLASSES)
                odds = (1 - word.error) * rivals / max(word.error, 1e-6)
                row = belief[word.image - start - first]
                row[list(word.classes)] *= odds if word.holds else 1 / odds
                row /= row.sum()
            classes[rows] = np.argsort(-belief, axis=1)[:, :width]
            chances[rows] = np.take_along_axis(shares(belief), classes[rows], axis=1)
        return Beliefs(classes, chances, guess, sureness)


def _by_appearance(fit: Fit, features: np.ndarray) -> np.ndarray:
    """[n, K] the head's chances, weighted by what is believed of the nearest pool images."""
    belief = fit.model.probabilities(features).astype(float) + 1e-9
    near, cosines = fit.pool.nearest(fit.pool.feature_map.apply(features), NEIGHBOURS)
    weights, labels = softmax(NEIGHBOUR_SHARPNESS * cosines) * (near >= 0), fit.label[near]
    votes = np.full((len(belief), fit.class_count + 1), LEAST_VOTE)
    np.add.at(votes, (np.arange(len(near))[:, None], labels), weights * fit.confidence[near])
    return shares(belief * votes[:, :-1] ** NEIGHBOUR_WEIGHT)


@dataclass(frozen=True, eq=False)
class Survey:
    """Arrays [N] over the pool's rows and then the held-out images."""

    fit: Fit
    held_out: Beliefs
    labels: np.ndarray
    """The class that an export would give, or -1."""
    counted: np.ndarray
    """Whether the image needs a label: it is not marked unusable."""
    imported: np.ndarray
    """Whether its only name came from a file or a folder."""
    surprises: tuple[float, float] = (0, 0)
    """The errors that blind samples found, and the number that the beliefs had foretold."""

    @cached_property
    def _plausible(self) -> tuple[np.ndarray, np.ndarray]:
        """[N, k] named classes, best first, and their chances. The rest is -1, with no chance."""
        classes, chances = self.fit.plausible(PLAUSIBLE)
        known = self.fit.known[classes]
        novelty = np.minimum(1 - np.sum(chances * known, axis=1), LEAST_NOVELTY)
        if not self.fit.known.all():
            chances = chances / (1 - novelty[:, None] * (chances[:, :1] > 0.5))
        named = known & (classes < self.fit.class_count)
        parts = [(np.where(named, classes, -1), chances * named), self.held_out[:2]]
        pad = [((0, 0), (0, PLAUSIBLE - each.shape[1])) for each, _ in parts]
        return (
            np.vstack(
                [np.pad(c, p, constant_values=-1) for (c, _), p in zip(parts, pad, strict=True)]
            ),
            np.vstack([np.pad(c, p) for (_, c), p in zip(parts, pad, strict=True)]),
        )

    @property
    def classes(self) -> np.ndarray:
        return self._plausible[0]

    @property
    def chances(self) -> np.ndarray:
        return self._plausible[1]

    @cached_property
    def raw_doubt(self) -> np.ndarray:
        """[N] the chance that the label is wrong, by the beliefs alone."""
        held = np.sum(self.chances * (self.classes == self.labels[:, None]), axis=1, dtype=float)
        doubt = np.where(self.labels >= 0, 1 - held, 1).clip(0, 1)
        # The learner spreads a wrong name over all classes. Real ones fall on a few look-alikes.
        boost = max((self.fit.class_count - 1) / LOOKALIKE_CLASSES, 1)
        pooled = self.imported & (np.arange(len(doubt)) < len(self.fit.pool))
        return _scaled(doubt, np.where(pooled, boost, 1)) * self.counted

    def audited(self, truth: Mapping[int, int]) -> "Survey":
        """With the surprises among held-out rows whose classes a blind audit found."""
        rows = np.array(list(truth), np.int64) - len(self.fit.pool)
        found = np.sum(self.held_out.guess[rows] != list(truth.values()))
        foretold = np.sum(1 - self.held_out.sureness[rows])
        return replace(self, surprises=(self.surprises[0] + found, self.surprises[1] + foretold))

    @cached_property
    def doubt(self) -> np.ndarray:
        """[N] the same, raised or lowered by what blind samples found."""
        found, foretold = self.surprises
        return _scaled(self.raw_doubt, (found + USUAL_MISSES) / (foretold + USUAL_MISSES))

    @property
    def share_right(self) -> float:
        return 1 - float(self.doubt.sum()) / max(int(self.counted.sum()), 1)

    @cached_property
    def class_sizes(self) -> np.ndarray:
        """[K] the images that each class is believed to have."""
        weights = (self.chances * self.counted[:, None]).ravel()
        return np.bincount(self.classes.ravel() + 1, weights, self.fit.class_count + 1)[1:]

    def lookalikes(self, among: np.ndarray) -> dict[int, int]:
        """For those of the rows whose labels are sure, the class that each is next most like."""
        sure = among[(self.doubt[among] < SURE_DOUBT) & self.counted[among]]
        return dict(zip(sure.tolist(), self.classes[sure, 1].tolist(), strict=True))


def _scaled(chance: np.ndarray, odds: np.ndarray | float) -> np.ndarray:
    return chance * odds / (1 - chance + chance * odds)
