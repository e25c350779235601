"""What the answers that name classes have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from training.evidence.answers import Answers
from training.evidence.sources import Channel, ErrorRates


@dataclass(frozen=True, eq=False)
class ClassSets(Answers):
    """Answers that each name some classes for one image."""

    classes: sparse.csr_array
    """[M, highest class named + 1] bool."""

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[int], int]]) -> Self:
        """From rows of (image, classes, source)."""
        table = [(image, sorted(set(named)), source) for image, named, source in rows]
        sets = [named for _, named, _ in table]
        if any(not named or named[0] < 0 for named in sets):
            raise ValueError("An answer names at least one class, by an index from 0.")
        columns = np.array([index for named in sets for index in named], dtype=np.int64)
        starts = np.cumsum([0, *map(len, sets)])
        classes = sparse.csr_array(
            (np.ones(len(columns), dtype=bool), columns, starts),
            shape=(len(table), int(columns.max(initial=0)) + 1),
        )
        images = np.array([row[0] for row in table], dtype=np.int64).reshape(-1, 1)
        return cls(images, np.array([row[2] for row in table], dtype=np.int64), classes)

    def named(self, class_count: int) -> np.ndarray:
        """[M, K] the classes that each answer mentions."""
        named = np.zeros((len(self), class_count), dtype=bool)
        named[self.classes.nonzero()] = True
        return named

    @abstractmethod
    def members(self, class_count: int) -> np.ndarray:
        """[M, K] the classes that each answer allows."""

    @abstractmethod
    def slip(self, class_count: int) -> np.ndarray:
        """[M] the chance that an error takes the form of this very answer."""

    def right_and_wrong(self, class_count: int, rates: ErrorRates) -> tuple[np.ndarray, np.ndarray]:
        """[M] P(answer | a class that it allows), and [M] P(answer | another)."""
        error = rates.label[self.source]
        return (1 - error).astype(np.float32), (error * self.slip(class_count)).astype(np.float32)

    def given_class(self, class_count: int, rates: ErrorRates) -> np.ndarray:
        """[M, K] P(answer | class)."""
        right, wrong = self.right_and_wrong(class_count, rates)
        return np.where(self.members(class_count), right[:, None], wrong[:, None])

    def likelihood(self, beliefs: np.ndarray, rates: ErrorRates) -> np.ndarray:
        return self.given_class(beliefs.shape[2], rates)[:, None]

    def chance_wrong(self, beliefs: np.ndarray, rates: ErrorRates) -> np.ndarray:
        joint = (beliefs * self.likelihood(beliefs, rates))[:, 0]
        return joint.sum(axis=1, where=~self.members(beliefs.shape[2])) / joint.sum(axis=1)

    def channels(self) -> tuple[np.ndarray, np.ndarray]:
        channel = np.full(len(self), Channel.LABEL)
        return channel, channel
