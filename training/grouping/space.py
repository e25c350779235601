"""The embedding in which the images of one individual lie close together."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from training.grouping.constants import SHRINKAGE, WHITENING
from training.lazy import Rows
from training.learning.arrays import unit

AXES = 256
CHUNK = 16_384


def sums_by(owner: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """[count, P] the sum of the `rows` [n, P] that each owner has."""
    ones, places = np.ones(len(owner), rows.dtype), np.arange(len(owner))
    # By columns, so that the rows are read in the order in which they lie.
    return sparse.csc_array((ones, (owner, places)), shape=(count, len(owner))) @ rows


@dataclass(frozen=True, eq=False)
class Space:
    """x -> unit(unit(x - mean) @ axes @ metric)."""

    mean: np.ndarray  # [D]
    axes: np.ndarray  # [D, P], from the images alone
    metric: np.ndarray  # [P, P], from their groups

    @classmethod
    def learn(cls, features: np.ndarray) -> Self:
        """The principal axes of raw features [n, D], partly whitened."""
        mean = features.mean(axis=0, dtype=np.float64).astype(np.float32)
        directions = unit(features.astype(np.float32) - mean)
        variances, axes = np.linalg.eigh(directions.T @ directions / len(directions))
        variances, axes = variances[::-1][:AXES].clip(0), axes[:, ::-1][:, :AXES]
        axes = axes * (variances + np.median(variances) + 1e-4) ** -WHITENING
        return cls(mean, axes.astype(np.float32), np.eye(len(variances), dtype=np.float32))

    def reduce(self, features: Rows, rows: np.ndarray | None = None) -> np.ndarray:
        """[n, P] the part of the embedding that no answer changes, for these rows or for all."""
        rows = np.arange(len(features)) if rows is None else rows
        reduced = np.empty((len(rows), len(self.metric)), np.float32)
        for start in range(0, len(rows), CHUNK):
            part = features[rows[start : start + CHUNK]].astype(np.float32, copy=False) - self.mean
            reduced[start : start + CHUNK] = unit(part @ self.axes)
        return reduced

    def finish(self, reduced: np.ndarray) -> np.ndarray:
        return unit(reduced @ self.metric)

    def embed(self, features: np.ndarray) -> np.ndarray:
        """[n, P] rows of unit length, from raw features [n, D]."""
        return self.finish(self.reduce(features))

    def fitted_to(self, reduced: np.ndarray, group: np.ndarray) -> Self:
        """Shrinks the directions in which a group's members differ, as in relevant components."""
        _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
        means = sums_by(group, reduced, len(sizes)) / sizes[:, None].astype(np.float32)
        gaps = reduced - means[group]
        variances, axes = np.linalg.eigh(gaps.T @ gaps)
        variances = variances.clip(0)
        distrust = len(variances) / (len(group) - len(sizes) + 1)
        floor = (SHRINKAGE + distrust) * variances.mean() + 1e-4
        metric = axes * np.sqrt(floor / (variances + floor)) @ axes.T
        return replace(self, metric=metric.astype(np.float32))
