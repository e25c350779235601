"""A set of pairs, as parallel arrays."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class PairSet:
    """Images are row numbers. Every array has one entry for each pair."""

    first: Ints
    second: Ints
    same: Bools
    confidence: Floats
    votes_same: Ints
    votes_different: Ints
    reason: Ints  # a code for why it was asked, or -1 if it never was

    @classmethod
    def unasked(cls, first: Ints, second: Ints, same: Bools, confidence: Floats) -> "PairSet":
        none = np.zeros(len(first), np.int64)
        return cls(first, second, same, confidence, none, none, none - 1)

    @classmethod
    def joined(cls, *parts: "PairSet") -> "PairSet":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def take(self, index: Ints | Bools) -> "PairSet":
        return PairSet(*(getattr(self, each.name)[index] for each in fields(self)))

    def __len__(self) -> int:
        return len(self.first)

    def images(self) -> Ints:
        return np.union1d(self.first, self.second)

    def keys(self) -> Ints:
        return pair_keys(self.first, self.second)


def pair_keys(first: Ints, second: Ints) -> Ints:
    """One number for each pair, the same in either order."""
    return np.minimum(first, second) << 32 | np.maximum(first, second)


def components(first: Ints, second: Ints, count: int) -> Ints:
    """For each of `count` nodes, an id shared by all that these edges join it to."""
    graph = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    return connected_components(graph, directed=False)[1].astype(np.int64)
