"""The GRRM head: equation 6 on the answered images, each seen through its own transformation."""

from dataclasses import dataclass

import numpy as np

from training.grrm.problem import Source, Space
from training.grrm.solver import solve
from training.grrm.transformations import Transformation
from training.heads.labels import NoisySets

STEPS = 150


@dataclass(frozen=True)
class Answering(Transformation):
    """From an image's class to what its answers can tell: T(Ỹ|X, Y), on the space X × Y.

    Classes in the allowed set cannot be told apart, so they are seen as a uniform draw from it.
    In series with that comes the chance of a blind guess. Nothing is assumed about how the set
    was chosen, which matters because the planner asks about the likeliest class.
    """

    labels: NoisySets

    @property
    def shape(self) -> tuple[int, int]:
        return self.labels.allowed.size, self.labels.allowed.size

    def push(self, distributions: np.ndarray) -> np.ndarray:
        allowed, trust = self.labels.allowed[..., None], self.labels.trust[:, None, None]
        table = distributions.reshape(*self.labels.allowed.shape, -1)
        within = (table * allowed).sum(axis=1, keepdims=True) / allowed.sum(axis=1, keepdims=True)
        guessed = table.mean(axis=1, keepdims=True)
        seen = trust * np.where(allowed, within, table) + (1 - trust) * guessed
        return seen.reshape(distributions.shape)

    def pull(self, functions: np.ndarray) -> np.ndarray:
        return self.push(functions)  # The kernel is symmetric.


def grrm(labels: NoisySets) -> np.ndarray:
    """The linear rule that the dual of equation 6 gives."""
    count, class_count = labels.allowed.shape
    space = Space(labels.features, class_count, np.full(count, 1 / count))
    empirical = labels.allowed / labels.allowed.sum(axis=1, keepdims=True) / count
    # Without this weight, many poor answers would drown the moments of a few good ones.
    statistic = labels.features * labels.trust[:, None]
    source = Source(empirical, count, statistic, Answering(labels))
    regularisation = float(np.linalg.norm(labels.trust)) / count  # The moments' sampling error.
    tolerance = 0.01 * regularisation
    solution = solve(space, [source], regularisation, tolerance=tolerance, max_steps=STEPS)
    return solution.coefficients[0]
