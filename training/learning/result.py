"""What a quick round returns."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from training.evidence import ErrorRates, Evidence
from training.learning.chances import Chances
from training.learning.head import Head
from training.learning.memory import Memory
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
    head: Head
    """The model, for points that the pool's feature map has made."""
    pool: Pool
    evidence: Evidence
    new_classes: bool
    """Whether classes that nobody listed may exist."""
    chances: Chances
    """The beliefs, over the named classes and then the unnamed ones."""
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
    memory: Memory | None = None
    """For the next `fit` to start from. A small project needs none."""
    from_nothing: bool = True

    @cached_property
    def belief(self) -> np.ndarray:
        """[N, K] every belief. With many images and classes, use `plausible`."""
        return self.chances.dense()

    @property
    def known(self) -> np.ndarray:
        """[K] whether a class has an example or a trusted name. Belief in others is novelty."""
        return self.chances.known

    @property
    def class_count(self) -> int:
        """How many classes have names."""
        return self.model.class_count

    def plausible(self, count: int = 8) -> tuple[np.ndarray, np.ndarray]:
        """[N, k] each image's likeliest columns of `belief`, best first, and [N, k] their chances.

        k is at most `count`. Classes with an example come before those without. A row's chances
        fall short of one by the belief in all the other classes.
        """
        classes, chances = self.chances.classes, self.chances.listed
        order = np.argsort(np.where(self.known[classes], -chances, 2 - chances), kind="stable")
        classes = np.take_along_axis(classes, order[:, :count], axis=1).astype(np.int64)
        return classes, np.take_along_axis(chances, order[:, :count], axis=1)

    @property
    def label(self) -> np.ndarray:
        """[N] the likeliest class, or -1 where that has no name or no example."""
        best = self._likeliest_known[0]
        return np.where(best < self.class_count, best, -1)

    @property
    def confidence(self) -> np.ndarray:
        """[N] belief in the likeliest class that has an example."""
        return self._likeliest_known[1]

    @cached_property
    def _likeliest_known(self) -> tuple[np.ndarray, np.ndarray]:
        chances, rows = self.chances, np.arange(len(self.chances))
        if not self.known.any():
            return np.full(len(rows), -1), np.zeros(len(rows), dtype=np.float32)
        listed = np.where(self.known, chances.listed, -1) if chances.is_whole else chances.listed
        best = listed.argmax(axis=1)
        return chances.classes[rows, best].astype(np.int64), listed[rows, best]
