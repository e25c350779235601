"""The fixed first half of the projection, learned from the images alone.

Nystrom features of a Gaussian kernel let a linear head draw curved boundaries between classes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from training.constants import DIMENSIONS, SHARPNESS, WHITENING
from training.lazy import LazyRows, Rows
from training.learning.arrays import unit
from training.learning.neighbours import cell_centres

SAMPLE = 10_000
PRINCIPAL_AXES = 256
LANDMARKS = 768
CHUNK = 8192


@dataclass(frozen=True, eq=False)
class FeatureMap:
    """x -> exp(unit(unit(x - mean) @ basis) @ landmarks.T) @ projection - offset."""

    mean: np.ndarray  # [D]
    basis: np.ndarray  # [D, B]
    landmarks: np.ndarray  # [L, B]
    projection: np.ndarray  # [L, P]
    offset: np.ndarray  # [P]

    @classmethod
    def learn(cls, features: Rows, rng: np.random.Generator) -> Self:
        """A map under which `features` [N, D] are centred, with a mean squared length of one."""
        sample = features[rng.permutation(len(features))[:SAMPLE]]
        mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        sample = unit(sample - mean)
        variances, axes = _principal_axes(sample, PRINCIPAL_AXES)
        basis = axes * (variances + np.median(variances) + 1e-4) ** -WHITENING
        directions = unit(sample @ basis)
        centres = cell_centres(directions, min(LANDMARKS, len(sample)), rng)
        landmarks = SHARPNESS * centres
        strengths, modes = np.linalg.eigh(np.exp(centres @ landmarks.T))
        nystrom = modes / np.sqrt(strengths.clip(0) + 0.01)
        mapped = np.exp(directions @ landmarks.T) @ nystrom
        centre = mapped.mean(axis=0)
        variances, axes = _principal_axes(mapped - centre, DIMENSIONS)
        axes = axes / np.sqrt(variances.sum() + 1e-3)
        return cls(mean, basis, landmarks, nystrom @ axes, centre @ axes)

    def apply(self, features: Rows) -> np.ndarray:
        """[n, P] from raw backbone features [n, D]."""
        if not isinstance(features, LazyRows):
            features = np.asarray(features, dtype=np.float32)
        if len(features.shape) != 2 or features.shape[1] != len(self.mean):
            raise ValueError(f"Expected features of shape [n, {len(self.mean)}]: {features.shape}.")
        points = np.empty((len(features), len(self.offset)), dtype=np.float32)
        for start in range(0, len(features), CHUNK):
            directions = unit(unit(features[start : start + CHUNK] - self.mean) @ self.basis)
            points[start : start + CHUNK] = np.exp(directions @ self.landmarks.T) @ self.projection
        points -= self.offset
        return points


def _principal_axes(rows: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    variances, axes = np.linalg.eigh(rows.T @ rows / len(rows))
    count = min(most, len(rows))
    return variances[::-1][:count].clip(0), np.ascontiguousarray(axes[:, ::-1][:, :count])
