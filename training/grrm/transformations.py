"""Probabilistic transformations between finite sets (section 2.2), as values that compose.

A product set is flattened row by row: (x, y) has the index `x * label_count + y`. Compositions
are applied factor by factor, so `I ⊗ T` over many points never becomes a matrix.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse


class Transformation(ABC):
    """A Markov kernel K(v, w): the chance that the value v is seen as w."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]:
        """How many values v and w take."""

    @abstractmethod
    def push(self, distributions: np.ndarray) -> np.ndarray:
        """T(Q)(w) = Σ_v K(v, w) Q(v), for each column: (V, c) → (W, c)."""

    @abstractmethod
    def pull(self, functions: np.ndarray) -> np.ndarray:
        """The adjoint of `push`, Σ_w K(v, w) f(w), for each column: (W, c) → (V, c)."""

    def __call__(self, distribution: np.ndarray) -> np.ndarray:
        """Transform one distribution, of any shape with V entries, into a flat one (W,)."""
        if distribution.size != self.shape[0]:
            raise ValueError(f"Expected {self.shape[0]} probabilities, got {distribution.size}.")
        return self.push(distribution.reshape(-1, 1))[:, 0]

    def matrix(self) -> np.ndarray:
        """The dense, row-stochastic matrix (V, W)."""
        return self.pull(np.eye(self.shape[1]))


@dataclass(frozen=True)
class Identity(Transformation):
    size: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.size, self.size

    def push(self, distributions: np.ndarray) -> np.ndarray:
        return distributions

    def pull(self, functions: np.ndarray) -> np.ndarray:
        return functions


class Kernel(Transformation):
    """A transformation given by its row-stochastic matrix, dense or sparse."""

    def __init__(self, matrix: ArrayLike | sparse.sparray) -> None:
        rows = sparse.csr_array(matrix) if sparse.issparse(matrix) else np.array(matrix, float)
        if rows.ndim != 2 or rows.min() < 0 or not np.allclose(rows.sum(axis=1), 1):
            raise ValueError("Each row of a kernel must hold probabilities that sum to 1.")
        self._rows, self._columns = rows, rows.T

    @property
    def shape(self) -> tuple[int, int]:
        return self._rows.shape[0], self._rows.shape[1]

    def push(self, distributions: np.ndarray) -> np.ndarray:
        return self._columns @ distributions

    def pull(self, functions: np.ndarray) -> np.ndarray:
        return self._rows @ functions


@dataclass(frozen=True)
class Series(Transformation):
    """`first`, then `second`: the matrix product."""

    first: Transformation
    second: Transformation

    def __post_init__(self) -> None:
        if self.first.shape[1] != self.second.shape[0]:
            raise ValueError(f"Shapes {self.first.shape} and {self.second.shape} do not chain.")

    @property
    def shape(self) -> tuple[int, int]:
        return self.first.shape[0], self.second.shape[1]

    def push(self, distributions: np.ndarray) -> np.ndarray:
        return self.second.push(self.first.push(distributions))

    def pull(self, functions: np.ndarray) -> np.ndarray:
        return self.first.pull(self.second.pull(functions))


@dataclass(frozen=True)
class Parallel(Transformation):
    """`left ⊗ right`, each acting on its own component: the Kronecker product."""

    left: Transformation
    right: Transformation

    @property
    def shape(self) -> tuple[int, int]:
        left, right = self.left.shape, self.right.shape
        return left[0] * right[0], left[1] * right[1]

    def push(self, distributions: np.ndarray) -> np.ndarray:
        table = distributions.reshape(self.left.shape[0], self.right.shape[0], -1)
        for factor in (self.left, self.right):
            table = _rotated(factor.push(table.reshape(len(table), -1)), table.shape[1])
        return table.reshape(-1, distributions.shape[1])

    def pull(self, functions: np.ndarray) -> np.ndarray:
        table = functions.reshape(self.left.shape[1], self.right.shape[1], -1)
        for factor in (self.left, self.right):
            table = _rotated(factor.pull(table.reshape(len(table), -1)), table.shape[1])
        return table.reshape(-1, functions.shape[1])


def _rotated(table: np.ndarray, other_size: int) -> np.ndarray:
    """Bring the other component to the front: (a, b·c) → (b, a, c)."""
    return table.reshape(len(table), other_size, -1).swapaxes(0, 1)


def series(*steps: Transformation) -> Transformation:
    """Apply the steps one after another, from left to right."""
    return reduce(Series, steps)


def parallel(*factors: Transformation) -> Transformation:
    """Apply each factor to its own component of a product set, independently."""
    return reduce(Parallel, factors)


def deterministic(targets: ArrayLike, size: int) -> Transformation:
    """The function that sends v to `targets[v]`, one of `size` values."""
    columns = np.asarray(targets)
    entries = np.ones(len(columns)), (np.arange(len(columns)), columns)
    return Kernel(sparse.csr_array(entries, shape=(len(columns), size)))


def set_valued(members: ArrayLike) -> Transformation:
    """The function that sends v to a uniform draw from the set `members[v]`, a (V, W) mask."""
    mask = np.asarray(members, bool)
    return Kernel(mask / np.maximum(mask.sum(axis=1, keepdims=True), 1))


def forget(size: int) -> Transformation:
    """Drop a component. In parallel with the identity, this takes a marginal."""
    return Kernel(np.ones((size, 1)))


def binary_noise(negative_rate: float, positive_rate: float) -> Transformation:
    """Equation 7: 0 is seen as 1 at the rate ρ⁻, and 1 as 0 at the rate ρ⁺."""
    return Kernel([[1 - negative_rate, negative_rate], [positive_rate, 1 - positive_rate]])


def symmetric_noise(size: int, rate: float) -> Transformation:
    """With the chance `rate`, a value is seen as one of the others, all equally likely."""
    if size < 2:
        raise ValueError("Noise needs at least two values to confuse.")
    return Kernel(np.where(np.eye(size, dtype=bool), 1 - rate, rate / (size - 1)))
