"""The data of equations 6 and 10: a space of test examples, and sources of training data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from training.grrm.transformations import Transformation

Matrix: TypeAlias = np.ndarray | sparse.sparray
Statistic = Callable[[np.ndarray], Matrix]
"""φ, from distinct feature rows (n, r) to (n, d). Equation 3 uses t(x, y) = φ(x) ⊗ one-hot(y)."""


def linear(points: np.ndarray) -> Matrix:
    """φ(x) = (1, x), the paper's statistic for numeric features. Standardise them first."""
    return np.column_stack([np.ones(len(points), points.dtype), points])


def indicators(points: np.ndarray) -> Matrix:
    """One indicator for each point, the paper's statistic for categorical features."""
    return sparse.eye_array(len(points), format="csr")


@dataclass(frozen=True, eq=False)
class Space:
    """The test examples Z = X × Y on which the distribution Q (n, K) is sought.

    `points` (n, r) are the distinct values of X. `marginal` (n,) fixes Q's distribution over
    them, as equation 3 asks; with None the solver chooses that too.
    """

    points: np.ndarray
    class_count: int
    marginal: np.ndarray | None = None
    statistic: Statistic = linear

    def __post_init__(self) -> None:
        if self.points.ndim != 2 or not len(self.points) or not np.isfinite(self.points).all():
            raise ValueError("The points must be a table of finite numbers, one row for each.")
        if self.marginal is not None and (
            self.marginal.shape != (len(self.points),)
            or self.marginal.min() < 0
            or not np.isclose(self.marginal.sum(), 1)
        ):
            raise ValueError("The marginal must hold one probability for each point, summing to 1.")

    @classmethod
    def of_samples(cls, x: ArrayLike, class_count: int, statistic: Statistic = linear) -> "Space":
        """The space of the feature rows `x` (m, r), with their empirical marginal."""
        points, counts = np.unique(x, axis=0, return_counts=True)
        return cls(points, class_count, counts / counts.sum(), statistic)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.points), self.class_count

    @cached_property
    def _positions(self) -> dict[tuple[float, ...], int]:
        return {tuple(row): index for index, row in enumerate(self.points.tolist())}

    def index(self, x: ArrayLike) -> np.ndarray:
        """Where each of the rows `x` (m, r) stands among the points."""
        try:
            return np.array([self._positions[tuple(row)] for row in np.asarray(x).tolist()], int)
        except KeyError as error:
            raise ValueError(f"The sample {error} is not a point of the space.") from None

    def empirical(self, x: ArrayLike, y: ArrayLike) -> np.ndarray:
        """The empirical distribution (n, K) of samples with rows `x` (m, r) and labels `y` (m,)."""
        rows, labels = self.index(x), np.asarray(y)
        if not len(rows) or labels.shape != rows.shape:
            raise ValueError("A source needs at least one sample, and one label for each.")
        if labels.dtype.kind not in "biu" or labels.min() < 0 or labels.max() >= self.class_count:
            raise ValueError(f"Labels must be whole numbers from 0 to {self.class_count - 1}.")
        cells = rows * self.class_count + labels
        return np.bincount(cells, minlength=np.prod(self.shape)).reshape(self.shape) / len(rows)


@dataclass(frozen=True, eq=False)
class Source:
    """One type of training data, tied to the test examples by a bridge: T(P) = T̃(P̃)."""

    empirical: np.ndarray
    """P̃ₑ, over the training examples."""
    sample_count: int
    statistic: Matrix
    """φ at each of the bridge's feature values, (b, d)."""
    test_to_bridge: Transformation
    """T."""
    training_to_bridge: Transformation | None = None
    """T̃. None is the identity, which leaves every Q feasible."""

    def __post_init__(self) -> None:
        training = self.training_to_bridge
        bridge_size = training.shape[1] if training else self.empirical.size
        if bridge_size != self.test_to_bridge.shape[1] or bridge_size % self.statistic.shape[0]:
            raise ValueError("T, T̃ and the statistic must agree on the size of the bridge.")

    def moments(self, on_bridge: np.ndarray) -> np.ndarray:
        """E{t} under a distribution on the bridge: (d, the bridge's labels)."""
        table = on_bridge.reshape(self.statistic.shape[0], -1)
        return self._transposed @ table.astype(self._precision, copy=False)

    def function(self, coefficients: np.ndarray) -> np.ndarray:
        """The adjoint of `moments`: ⟨coefficients, t⟩ at every value of the bridge, flat."""
        return (self.statistic @ coefficients.astype(self._precision, copy=False)).ravel()

    @cached_property
    def observed_moments(self) -> np.ndarray:
        """E{t} under T̃(P̃ₑ)."""
        training = self.training_to_bridge
        return self.moments(training(self.empirical) if training else self.empirical)

    def discrepancy(self, distribution: np.ndarray) -> float:
        """Equation 3: ψ(T(Q), T̃(P̃ₑ)), with the Euclidean norm."""
        expected = self.moments(self.test_to_bridge(distribution))
        return float(np.linalg.norm(expected - self.observed_moments))

    @cached_property
    def _transposed(self) -> Matrix:
        return self.statistic.T

    @cached_property
    def _precision(self) -> type:
        # A float32 statistic would otherwise be copied to float64 at every step.
        return np.float32 if self.statistic.dtype == np.float32 else np.float64


def default_weights(sources: Sequence[Source]) -> np.ndarray:
    """The paper's wᵢ ∝ √nᵢ, summing to 1 so that one source gives equation 6."""
    roots = np.sqrt([source.sample_count for source in sources])
    return roots / roots.sum()


def entropy(distribution: np.ndarray) -> float:
    """Equation 4, the 0-1 entropy of Q (n, K): the error of the best rule under Q."""
    return float(1 - distribution.max(axis=1).sum())
