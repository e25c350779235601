"""What can be worked out from the images alone, and so is kept between rounds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from training.constants import NEIGHBOURS
from training.lazy import LazyRows, Rows
from training.learning.arrays import unit
from training.learning.feature_map import FeatureMap
from training.learning.index import NeighbourIndex, index_for, nearest
from training.learning.neighbours import order_by_cell

REBUILD_GROWTH, INDEXED_GROWTH = 1.25, 2  # A new feature map needs a new index, which is dear.
ORDERING_AXES = 48
INDEXED_AXES = 128  # The points' axes are in order of variance, so the first ones find neighbours.


@dataclass(frozen=True, eq=False)
class Pool:
    """The images to learn from: their features in a compact basis, and who is near whom."""

    feature_map: FeatureMap
    points: np.ndarray  # [N, P]
    neighbours: (
        np.ndarray
    )  # [N, NEIGHBOURS], nearest first; a row with too few is padded with itself
    cosines: np.ndarray  # [N, NEIGHBOURS] with those neighbours; -1 for padding
    built_size: int
    index: NeighbourIndex | None = None  # A small pool is searched exactly.
    indexed_rows: np.ndarray | None = None  # The row of each point in the index; -1 once dropped.

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def build(cls, features: Rows, rng: np.random.Generator) -> Self:
        """From raw backbone features [N, D]."""
        features = _checked(features)
        feature_map = FeatureMap.learn(features, rng)
        points = feature_map.apply(features)
        index = index_for(points, INDEXED_AXES)
        rows = None if index is None else np.arange(len(points))
        return cls(feature_map, points, *_links(points, 0, index, rows), len(points), index, rows)

    def is_outgrown_by(self, count: int) -> bool:
        """Whether a pool of so many images should have a feature map of its own."""
        return count > (REBUILD_GROWTH if self.index is None else INDEXED_GROWTH) * self.built_size

    def extended(self, features: Rows, rng: np.random.Generator) -> Self:
        """The pool for `features`, whose first rows are the ones that this pool has."""
        if len(features) == len(self):
            return self
        if len(features) < len(self) or self.is_outgrown_by(len(features)):
            return self.build(features, rng)
        new, raw = np.arange(len(self), len(features)), _checked(features)
        added = self.feature_map.apply(LazyRows((len(new), raw.shape[1]), lambda at: raw[new[at]]))
        points, index, rows = np.concatenate([self.points, added]), None, None
        if self.index is not None and self.indexed_rows is not None:
            index, rows = self.index.copy(), np.append(self.indexed_rows, new)
            index.add(added)
        neighbours, cosines = _links(points, len(self), index, rows)
        links = np.vstack([self.neighbours, neighbours]), np.vstack([self.cosines, cosines])
        return type(self)(self.feature_map, points, *links, self.built_size, index, rows)

    def keeping(self, kept: np.ndarray) -> Self:
        """Only the rows that are `kept` [N]. Those that lose a neighbour look for another."""
        if kept.all():
            return self
        place = np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)
        rows = None if self.indexed_rows is None else place[self.indexed_rows]
        points, cosines = self.points[kept], self.cosines[kept]
        neighbours = place[self.neighbours[kept]].astype(np.int32)
        own = np.flatnonzero((neighbours < 0).any(axis=1))
        found, cosines[own] = nearest(points[own], points, NEIGHBOURS, self.index, own, rows)
        neighbours[own] = np.where(found < 0, own[:, None], found)
        return replace(
            self, points=points, neighbours=neighbours, cosines=cosines, indexed_rows=rows
        )

    @property
    def sketch(self) -> np.ndarray:
        """`points`, or of a large pool their leading axes, for what need only be roughly right."""
        return self.points if self.index is None else self.points[:, :INDEXED_AXES]

    def nearest(self, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """[Q, count] the nearest rows and their cosines, for points from `feature_map.apply`."""
        return nearest(points, self.points, count, self.index, indexed_rows=self.indexed_rows)

    @cached_property
    def graph(self) -> sparse.csr_array:
        """[N, N] the symmetric neighbour graph W, scaled as D^-1/2 W D^-1/2."""
        count, ranks = len(self), np.arange(1, NEIGHBOURS + 1, dtype=np.float32)
        weights = (self.neighbours != np.arange(count)[:, None]) / np.sqrt(ranks)
        starts = np.arange(0, weights.size + 1, NEIGHBOURS, dtype=np.int32)
        links = sparse.csr_array(
            (weights.ravel(), self.neighbours.flatten(), starts), (count, count)
        )
        links = links + links.T
        scale = 1 / np.sqrt(np.maximum(links.sum(axis=1), np.float32(1e-6)))
        links.data *= np.repeat(scale, np.diff(links.indptr)) * scale[links.indices]
        return links

    @cached_property
    def ordered_graph(self) -> tuple[sparse.csr_array, np.ndarray]:
        """`graph` with like images side by side, and each image's place [N] in it.

        A product with it mostly reads rows that are in the processor's cache, in half the time.
        """
        order = order_by_cell(unit(self.points[:, :ORDERING_AXES]))
        return self.graph[order][:, order], np.argsort(order)

    @cached_property
    def typicality(self) -> np.ndarray:
        """[N] in 0..1: the rank of each image's similarity to its neighbours."""
        closeness = self.cosines.sum(axis=1)
        return (np.argsort(np.argsort(closeness)) + 1).astype(np.float32) / len(self)


def _links(
    points: np.ndarray, start: int, index: NeighbourIndex | None, indexed_rows: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours and cosines of the rows from `start` on."""
    own = np.arange(start, len(points))
    rows, cosines = nearest(points[start:], points, NEIGHBOURS, index, own, indexed_rows)
    return np.where(rows < 0, own[:, None], rows).astype(np.int32), cosines


def _checked(features: Rows) -> LazyRows:
    """Each row is checked as it is read."""
    raw = features if isinstance(features, LazyRows) else np.asarray(features)
    if len(raw.shape) != 2 or 0 in raw.shape:
        raise ValueError(f"Expected features of shape [N, D] with N, D > 0: {raw.shape}.")

    def read(rows: np.ndarray) -> np.ndarray:
        if not np.isfinite(part := raw[rows].astype(np.float32, copy=False)).all():
            raise ValueError("Some features are not finite numbers.")
        return part

    return LazyRows((raw.shape[0], raw.shape[1]), read)
