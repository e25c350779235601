"""The first paper's two sources of pairs (section 6.2), in batches."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class PairBatch:
    """Pairs among a few images, each of which passes through the body once."""

    images: Indices  # [B] rows of the data set
    first: Indices  # [P] positions in `images`
    second: Indices  # [P]
    same: NDArray[np.bool_]  # [P]

    def kernel(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The pair losses' first two arguments, from the images' unit-length features [B, D]."""
        flat = torch.from_numpy(self.first * len(self.images) + self.second).to(features.device)
        kernel = (features @ features.T).flatten().index_select(0, flat)
        return kernel, torch.from_numpy(self.same).to(features.device)


class PairSource(Protocol):
    def epoch(self, batch_size: int, rng: np.random.Generator) -> Iterator[PairBatch]: ...


@dataclass(frozen=True)
class FixedPairs:
    """A sufficiently-labelled data set (definition 2). A batch is `batch_size` pairs."""

    first: Indices  # [M] rows of the data set
    second: Indices  # [M]
    same: NDArray[np.bool_]  # [M]

    @classmethod
    def sample(cls, labels: Indices, count: int, rng: np.random.Generator) -> "FixedPairs":
        """`count` distinct pairs of distinct images, drawn uniformly."""
        possible = math.comb(len(labels), 2)
        if not 0 < count <= possible:
            raise ValueError(f"{len(labels)} images make 1 to {possible} pairs, not {count}.")
        # Pair (i, j), i < j, has the number j(j - 1)/2 + i.
        numbers = rng.choice(possible, count, replace=False)
        starts = np.cumsum(np.arange(len(labels)))
        second = np.searchsorted(starts, numbers, side="right")
        first = numbers - starts[second - 1]
        return cls(first, second, labels[first] == labels[second])

    def epoch(self, batch_size: int, rng: np.random.Generator) -> Iterator[PairBatch]:
        """Every pair once. Pairs that share an image tend to share a batch, which saves work."""
        rank = rng.permutation(max(self.first.max(), self.second.max()) + 1)
        order = np.argsort(np.minimum(rank[self.first], rank[self.second]), kind="stable")
        for start in rng.permutation(np.arange(0, len(order), batch_size)):
            chosen = order[start : start + batch_size]
            ends = np.concatenate([self.first[chosen], self.second[chosen]])
            images, positions = np.unique(ends, return_inverse=True)
            first, second = positions.reshape(2, -1)
            yield PairBatch(images, first, second, self.same[chosen])


@dataclass(frozen=True)
class OnlinePairs:
    """All the pairs within each batch of `batch_size` labelled images."""

    labels: Indices  # [N]

    def epoch(self, batch_size: int, rng: np.random.Generator) -> Iterator[PairBatch]:
        for images in shuffled_batches(len(self.labels), batch_size, rng):
            first, second = np.triu_indices(len(images), k=1)
            labels = self.labels[images]
            yield PairBatch(images, first, second, labels[first] == labels[second])


def shuffled_batches(count: int, batch_size: int, rng: np.random.Generator) -> list[Indices]:
    """Rows 0..count in batches of nearly equal size, so that batch norm never meets a lone one."""
    return np.array_split(rng.permutation(count), math.ceil(count / batch_size))
