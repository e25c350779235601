"""Answers to "same class?"."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from training.evidence.answers import Answers
from training.evidence.sources import Channel, ErrorRates


@dataclass(frozen=True, eq=False)
class Pairs(Answers):
    """Pairs of images said to share a class, or not to. A grid is one pair for each candidate."""

    same: np.ndarray
    """[M] bool."""

    @classmethod
    def of(cls, rows: Iterable[tuple[int, int, bool, int]]) -> Self:
        """From rows of (first image, second image, same, source)."""
        table = np.array(list(rows), dtype=np.int64).reshape(-1, 4)
        return cls(images=table[:, :2], source=table[:, 3], same=table[:, 2].astype(bool))

    def counted(self) -> np.ndarray:
        # An image beside itself says nothing of its class.
        return super().counted() & (self.images[:, 0] != self.images[:, 1])

    def given_truth(self, rates: ErrorRates) -> tuple[np.ndarray, np.ndarray]:
        """[M] P(answer | one class) and [M] P(answer | two classes)."""
        missed, invented = rates.same[self.source], rates.different[self.source]
        if_same = np.where(self.same, 1 - missed, missed)
        if_different = np.where(self.same, invented, 1 - invented)
        return if_same.astype(np.float32), if_different.astype(np.float32)

    def likelihood(self, beliefs: np.ndarray, rates: ErrorRates) -> np.ndarray:
        if_same, if_different = (column[:, None, None] for column in self.given_truth(rates))
        return if_different + (if_same - if_different) * beliefs[:, ::-1]

    def chance_wrong(self, beliefs: np.ndarray, rates: ErrorRates) -> np.ndarray:
        return self.wrong_given(np.einsum("mk,mk->m", beliefs[:, 0], beliefs[:, 1]), rates)

    def wrong_given(self, agree: np.ndarray, rates: ErrorRates) -> np.ndarray:
        """[M] `chance_wrong`, from the chance [M] of one class without that answer."""
        (if_same, if_different), agree = self.given_truth(rates), agree.clip(0, 1)
        one_class, two_classes = agree * if_same, (1 - agree) * if_different
        return np.where(self.same, two_classes, one_class) / (one_class + two_classes)

    def channels(self) -> tuple[np.ndarray, np.ndarray]:
        return (
            np.where(self.same, Channel.SAME, Channel.DIFFERENT),
            np.where(self.same, Channel.DIFFERENT, Channel.SAME),
        )
