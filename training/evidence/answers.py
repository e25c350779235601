"""The interface that every kind of answer implements."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from training.evidence.sources import ErrorRates


@dataclass(frozen=True, eq=False)
class Answers(ABC):
    """M answers of one kind, oldest first. Every field has one row for each answer.

    `beliefs` [M, arity, K] is always what is known of each image's class without that answer.
    """

    images: np.ndarray
    """[M, arity] rows of the feature array."""
    source: np.ndarray
    """[M] index of whoever answered."""

    def __len__(self) -> int:
        return len(self.source)

    def take(self, index: np.ndarray) -> Self:
        """The answers at some positions, or under a mask."""
        return replace(self, **{f.name: getattr(self, f.name)[index] for f in fields(self)})

    def counted(self) -> np.ndarray:
        """[M] False where the source answered the same question again later.

        A person's errors repeat, so only their last word adds likelihood.
        """
        keys = np.column_stack([self.source, self.questions()])
        order = np.lexsort(keys.T)
        counted = np.ones(len(self), dtype=bool)
        counted[order[:-1]] = np.diff(keys[order], axis=0).any(axis=1)
        return counted

    def questions(self) -> np.ndarray:
        """[M, any] integers that are equal for answers to the same question."""
        return np.sort(self.images, axis=1)

    @abstractmethod
    def likelihood(self, beliefs: np.ndarray, rates: ErrorRates) -> np.ndarray:
        """[M, arity, K] P(answer | that image's class), the other images summed out."""

    @abstractmethod
    def chance_wrong(self, beliefs: np.ndarray, rates: ErrorRates) -> np.ndarray:
        """[M] the posterior chance that each answer is false."""

    @abstractmethod
    def channels(self) -> tuple[np.ndarray, np.ndarray]:
        """[M] the `Channel` of the true answer if this one is right, and [M] if it is wrong."""
