"""What can be worked out from the images alone, and so is kept between rounds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from training.constants import NEIGHBOURS
from training.learning.arrays import unit
from training.learning.feature_map import FeatureMap
from training.learning.neighbours import nearest_neighbours, order_by_cell

REBUILD_GROWTH = 1.25
ORDERING_AXES = 48


@dataclass(frozen=True, eq=False)
class Pool:
    """The images to learn from: their features in a compact basis, and who is near whom."""

    feature_map: FeatureMap
    points: np.ndarray  # [N, P]
    neighbours: np.ndarray  # [N, NEIGHBOURS], nearest first
    built_size: int

    def __len__(self) -> int:
        return len(self.points)

    @classmethod
    def build(cls, features: np.ndarray, rng: np.random.Generator) -> Self:
        """From raw backbone features [N, D]."""
        features = _checked(features)
        feature_map = FeatureMap.learn(features, rng)
        points = feature_map.apply(features)
        neighbours = nearest_neighbours(unit(points), 0, NEIGHBOURS, rng)
        return cls(feature_map, points, neighbours, len(points))

    def extended(self, features: np.ndarray, rng: np.random.Generator) -> Self:
        """The pool for `features`, whose first rows are the ones that this pool has."""
        if len(features) == len(self):
            return self
        if not len(self) < len(features) <= REBUILD_GROWTH * self.built_size:
            return self.build(features, rng)
        added = self.feature_map.apply(_checked(features[len(self) :]))
        points = np.concatenate([self.points, added])
        neighbours = nearest_neighbours(unit(points), len(self), NEIGHBOURS, rng)
        return replace(self, points=points, neighbours=np.vstack([self.neighbours, neighbours]))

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
        points = unit(self.points)
        closeness = sum(np.einsum("ij,ij->i", points, points[near]) for near in self.neighbours.T)
        return (np.argsort(np.argsort(closeness)) + 1).astype(np.float32) / len(self)


def _checked(features: np.ndarray) -> np.ndarray:
    features = np.asarray(features, dtype=np.float32)
    if features.ndim != 2 or features.size == 0:
        raise ValueError(f"Expected features of shape [N, D] with N, D > 0: {features.shape}.")
    if not np.isfinite(features).all():
        raise ValueError("Some features are not finite numbers.")
    return features
