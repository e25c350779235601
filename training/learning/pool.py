"""What can be worked out from the images alone, and so is kept between rounds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from training.constants import NEIGHBOURS
from training.learning.arrays import unit
from training.learning.feature_map import FeatureMap
from training.learning.index import NeighbourIndex, index_for, nearest
from training.learning.neighbours import order_by_cell

REBUILD_GROWTH = 1.25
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

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def build(cls, features: np.ndarray, rng: np.random.Generator) -> Self:
        """From raw backbone features [N, D]."""
        features = _checked(features)
        feature_map = FeatureMap.learn(features, rng)
        points = feature_map.apply(features)
        index = index_for(points, INDEXED_AXES)
        return cls(feature_map, points, *_links(points, 0, index), len(points), index)

    def extended(self, features: np.ndarray, rng: np.random.Generator) -> Self:
        """The pool for `features`, whose first rows are the ones that this pool has."""
        if len(features) == len(self):
            return self
        if not len(self) < len(features) <= REBUILD_GROWTH * self.built_size:
            return self.build(features, rng)
        added = self.feature_map.apply(_checked(features[len(self) :]))
        points = np.concatenate([self.points, added])
        index = None if self.index is None else self.index.copy()
        if index is not None:
            index.add(added)
        neighbours, cosines = _links(points, len(self), index)
        neighbours, cosines = (
            np.vstack([self.neighbours, neighbours]),
            np.vstack([self.cosines, cosines]),
        )
        return replace(self, points=points, neighbours=neighbours, cosines=cosines, index=index)

    def nearest(self, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """[Q, count] the nearest rows and their cosines, for points from `feature_map.apply`."""
        return nearest(points, self.points, count, self.index)

    @cached_property
    def graph(self) -> sparse.csr_array:
        """[N, N] the symmetric neighbour graph W, scaled as D^-1/2 W D^-1/2."""
        rows = np.repeat(np.arange(len(self)), NEIGHBOURS)
        columns = self.neighbours.ravel()
        weights = np.tile(1 / np.sqrt(np.arange(1, NEIGHBOURS + 1)), len(self)) * (rows != columns)
        links = sparse.csr_array((weights, (rows, columns)), shape=(len(self), len(self)))
        links = links + links.T
        scale = sparse.diags_array(1 / np.sqrt(np.maximum(links.sum(axis=1), 1e-6)))
        return sparse.csr_array(scale @ links @ scale, dtype=np.float32)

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
    points: np.ndarray, start: int, index: NeighbourIndex | None
) -> tuple[np.ndarray, np.ndarray]:
    """The neighbours and cosines of the rows from `start` on."""
    own = np.arange(start, len(points))
    rows, cosines = nearest(points[start:], points, NEIGHBOURS, index, own)
    return np.where(rows < 0, own[:, None], rows), cosines


def _checked(features: np.ndarray) -> np.ndarray:
    features = np.asarray(features, dtype=np.float32)
    if features.ndim != 2 or features.size == 0:
        raise ValueError(f"Expected features of shape [N, D] with N, D > 0: {features.shape}.")
    if not np.isfinite(features).all():
        raise ValueError("Some features are not finite numbers.")
    return features
