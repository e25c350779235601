"""What a quick round returns."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from training.evidence import ErrorRates, Evidence
from training.learning.model import QuickModel
from training.learning.pool import Pool


class State(IntEnum):
    """How an image's class is known."""

    PREDICTED = 0
    INFERRED = 1
    ANSWERED = 2


@dataclass(frozen=True, eq=False)
class Fit:
    """A model, and what is now believed of the N pool images, the sources and the answers."""

    model: QuickModel
    pool: Pool
    evidence: Evidence
    new_classes: bool
    """Whether classes that nobody listed may exist."""
    belief: np.ndarray
    """[N, K]: the named classes, then unnamed ones."""
    known: np.ndarray
    """[K] whether a class has an example or a trusted name. Belief in others is in a novelty."""
    name_doubt: np.ndarray
    """[class_count] for a class known by its name alone, the chance that this misleads; else 0."""
    anchors: np.ndarray
    """The image that founds each unnamed class, in the order of the columns of `belief`."""
    state: np.ndarray
    """[N] a `State`."""
    group: np.ndarray
    """[N] images joined by trusted answers. Below `class_count` it is that class; -1 is none."""
    unusable: np.ndarray
    """[N] the chance of being unusable: 1 where marked."""
    rates: ErrorRates
    wrong: tuple[np.ndarray, ...]
    """The chance that each answer is wrong, row for row with `evidence.answers`."""
    losses: list[float]

    @property
    def class_count(self) -> int:
        """How many classes have names."""
        return self.model.class_count

    def plausible(self, count: int = 8) -> tuple[np.ndarray, np.ndarray]:
        """[N, k] each image's likeliest columns of `belief`, best first, and [N, k] their chances.

        k is at most `count`. Classes with an example come before those without. A row's chances
        fall short of one by the belief in all the other classes.
        """
        classes = np.argsort(
            np.where(self.known, -self.belief, 2 - self.belief), axis=1, kind="stable"
        )[:, :count]
        return classes, np.take_along_axis(self.belief, classes, axis=1)

    @property
    def label(self) -> np.ndarray:
        """[N] the likeliest class, or -1 where that has no name or no example."""
        if not self.known.any():
            return np.full(len(self.belief), -1)
        best = np.where(self.known, self.belief, -1).argmax(axis=1)
        return np.where(best < self.class_count, best, -1)

    @property
    def confidence(self) -> np.ndarray:
        """[N] belief in the likeliest class that has an example."""
        return self.belief.max(axis=1, where=self.known, initial=0)
