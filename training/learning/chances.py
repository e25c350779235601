"""Sparse beliefs: each image's few plausible classes, and what is left for all the others."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from training.learning.arrays import highest

WIDTH = 16


@dataclass(frozen=True, eq=False)
class Chances:
    """A distribution over K classes for each of N images, in W columns.

    Either every class is listed, in order, or only known ones are, in any order. What is not listed
    is spread evenly: `novelty` over the classes that are not known, and the `tail` over the rest.
    """

    classes: np.ndarray  # [N, W]
    listed: np.ndarray  # [N, W] the chances of those classes
    novelty: np.ndarray  # [N]
    known: np.ndarray  # [K]

    def __len__(self) -> int:
        return len(self.listed)

    @classmethod
    def whole(cls, chances: np.ndarray, known: np.ndarray) -> Self:
        """All of `chances` [N, K]."""
        classes = np.broadcast_to(np.arange(len(known), dtype=np.int32), chances.shape)
        return cls(classes, chances, np.zeros(len(chances), np.float32), known)

    @classmethod
    def likeliest(cls, chances: np.ndarray, known: np.ndarray) -> Self:
        """The likeliest known classes of `chances` [N, K]. One at least must be known."""
        columns = np.flatnonzero(known).astype(np.int32)
        classes = columns[highest(chances if known.all() else chances[:, known], WIDTH)]
        listed = np.take_along_axis(chances, classes, axis=1)
        return cls(classes, listed, chances @ (~known).astype(np.float32), known)

    @classmethod
    def blank(cls, count: int, known: np.ndarray) -> Self:
        """For images of which nothing is known."""
        columns = np.argsort(~known, kind="stable")[: np.clip(known.sum(), 1, WIDTH)]
        classes = np.tile(columns.astype(np.int32), (count, 1))
        listed = known[classes] / np.float32(len(known))
        return cls(classes, listed, np.full(count, np.mean(~known), np.float32), known)

    @property
    def is_whole(self) -> bool:
        return self.classes.strides[0] == 0 and self.classes.shape[1] == len(self.known)

    @property
    def tail(self) -> np.ndarray:
        """[N] the chance of a known class that is not listed."""
        return (1 - np.einsum("ij->i", self.listed) - self.novelty).clip(0)

    @property
    def unlisted(self) -> tuple[int, int]:
        """How many classes share the tail, and how many the novelty. Never none."""
        known = int(self.known.sum())
        return max(known - self.classes.shape[1], 1), max(len(self.known) - known, 1)

    @cached_property
    def best(self) -> np.ndarray:
        """[N] the likeliest of the listed classes."""
        return self.classes[np.arange(len(self)), self.listed.argmax(axis=1)].astype(np.int64)

    def take(self, rows: np.ndarray) -> Self:
        if self.is_whole:
            return self.whole(self.listed[rows], self.known)
        return type(self)(self.classes[rows], self.listed[rows], self.novelty[rows], self.known)

    def with_rows(self, rows: np.ndarray, others: "Chances") -> Self:
        """A copy in which `others` replace those rows."""
        classes, listed, novelty = self.classes.copy(), self.listed.copy(), self.novelty.copy()
        classes[rows], listed[rows], novelty[rows] = others.classes, others.listed, others.novelty
        return type(self)(classes, listed, novelty, self.known)

    def including(self, wanted: sparse.csr_array) -> Self:
        """With the known classes in `wanted` [N, K] listed, in place of the least likely ones.

        Each gets its share of the tail, or the value in `wanted` if that is more.
        """
        rows, classes = wanted.tocoo().coords
        present = self.classes[rows] == classes[:, None]
        absent = ~present.any(axis=1)
        spared = np.zeros(self.listed.shape, dtype=np.float32)
        spared[rows[~absent], present[~absent].argmax(axis=1)] = 2
        rows, classes, least = rows[absent], classes[absent], wanted.data[absent]
        rank = np.arange(len(rows)) - np.searchsorted(rows, rows)
        fits = rank < self.classes.shape[1] // 2
        rows, classes, least, rank = rows[fits], classes[fits], least[fits], rank[fits]
        slots = np.argsort(self.listed[rows] + spared[rows], axis=1)[np.arange(len(rows)), rank]
        changed = replace(self, classes=self.classes.copy(), listed=self.listed.copy())
        changed.classes[rows, slots] = classes
        changed.listed[rows, slots] = np.maximum(self.tail[rows] / self.unlisted[0], least)
        return changed

    def dense(self) -> np.ndarray:
        """[N, K]."""
        if self.is_whole:
            return self.listed
        in_tail, in_novelty = self.unlisted
        each = (self.tail / in_tail)[:, None]
        dense = np.where(self.known, each, (self.novelty / in_novelty)[:, None])
        rows = np.arange(len(self))[:, None]
        dense[rows, self.classes] *= ~self.known[self.classes]
        np.add.at(dense, (rows, self.classes), self.listed)
        return dense

    def of(self, row: int) -> np.ndarray:
        """[K] one image's chances."""
        return self.take(np.array([row])).dense()[0]

    def matrix(self, least: float = 0) -> sparse.csr_array:
        """[N, K] the listed chances that are above `least`."""
        kept = self.listed > least
        starts = np.concatenate([[0], np.cumsum(kept.sum(axis=1))])
        shape = len(self), len(self.known)
        return sparse.csr_array((self.listed[kept], self.classes[kept], starts), shape)

    def agreement(self, other: "Chances") -> np.ndarray:
        """[N] the chance that each row here and the same row there are of one class."""
        if self.is_whole:
            return np.einsum("ij,ij->i", self.listed, other.listed)
        shared = self.matrix().multiply(other.matrix()).sum(axis=1)
        in_tail, in_novelty = self.unlisted
        return shared + self.tail * other.tail / in_tail + self.novelty * other.novelty / in_novelty

    def of_unknown(self) -> np.ndarray:
        """[N] the chance of a class that is not known."""
        return self.listed[:, ~self.known].sum(axis=1) if self.is_whole else self.novelty
