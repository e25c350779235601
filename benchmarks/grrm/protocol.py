"""What the experiments share: splits, label noise, cross-validation and scores."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from sklearn.model_selection import StratifiedKFold, train_test_split

from training.grrm.problem import Source, Space
from training.grrm.solver import solve
from training.grrm.transformations import Transformation

FOLDS = 3
Setting = TypeVar("Setting")
Confusions = dict[str, np.ndarray]
"""For each method, the share of test examples by true and predicted class, (2, 2)."""


def split(y: np.ndarray, share: float, rng: np.random.Generator) -> list[np.ndarray]:
    """The indices of a stratified, shuffled `share` of the samples, and of the rest."""
    seed = int(rng.integers(2**31))
    return train_test_split(np.arange(len(y)), train_size=share, stratify=y, random_state=seed)


def corrupt(y: np.ndarray, noise: Transformation, rng: np.random.Generator) -> np.ndarray:
    return (rng.random(len(y)) < noise.matrix()[y, 1]).astype(int)


def confusion(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    return np.bincount(2 * y + predicted, minlength=4).reshape(2, 2) / len(y)


def without_noise(seen: np.ndarray, noise: Transformation) -> np.ndarray:
    """An unbiased estimate of the confusion with true labels, from that with noisy ones."""
    return np.linalg.solve(noise.matrix().T, seen)


def accuracy(table: np.ndarray) -> float:
    return float(table.trace())


def balanced_accuracy(table: np.ndarray) -> float:
    return float((table.diagonal() / table.sum(axis=1)).mean())


def cross_validated(
    candidates: Sequence[Setting],
    y: np.ndarray,
    validate: Callable[[Setting, np.ndarray, np.ndarray], np.ndarray],
) -> Setting:
    """The first candidate for which `validate(candidate, fitted_on, held_out)` is most accurate."""
    folds = list(StratifiedKFold(FOLDS).split(y, y))
    return max(candidates, key=lambda c: sum(accuracy(validate(c, *fold)) for fold in folds))


def robust_distribution(space: Space, sources: list[Source], regularisation: float) -> np.ndarray:
    """Q*, to within 0.002 of entropy or after 600 steps."""
    tolerance = 0.002 * regularisation
    return solve(space, sources, regularisation, tolerance=tolerance, max_steps=600).distribution
