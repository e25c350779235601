"""Table 3: noisy labels and semi-supervision on three UCI data sets."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from benchmarks.grrm import protocol
from benchmarks.grrm.protocol import Confusions, Setting, confusion, cross_validated
from training.grrm import schemes
from training.grrm.problem import Space, default_weights
from training.grrm.rules import weighted_svm
from training.grrm.transformations import Identity, Transformation, binary_noise

FILES = {"German": "german.csv", "Heart": "heart.csv", "Diabetes": "pima.csv"}
NOISE = binary_noise(0.1, 0.3)
NO_NOISE = Identity(2)
# Ties in cross-validation go to the first, so the most regularised come first.
REGULARISATIONS = (1.0, 0.3, 0.1, 0.03)
SVM_COSTS = (0.001, 0.01, 0.1, 1.0)
LABELLED, UNLABELLED = 0.05, 0.30


def load(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Features, and labels with 1 for the minority class."""
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    values, counts = np.unique(table[:, -1], return_counts=True)
    return table[:, :-1], (table[:, -1] == values[counts.argmin()]).astype(int)


def noisy_labels(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Confusions:
    train, test = protocol.split(y, 0.75, rng)
    x = StandardScaler().fit(x[train]).transform(x)
    known, seen = x[train], protocol.corrupt(y[train], NOISE, rng)

    def solve(regularisation: float, rows: list[int]) -> tuple[Space, np.ndarray]:
        space = Space.of_samples(known[rows], 2)
        sources = [schemes.noisy_labels(space, known[rows], seen[rows], NOISE)]
        return space, protocol.robust_distribution(space, sources, regularisation)

    return _compared(_grrm(solve, known, seen, NOISE), known, seen, x[test], y[test])


def semi_supervision(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> Confusions:
    labelled, rest = protocol.split(y, LABELLED, rng)
    unlabelled, test = np.split(rest, [round(UNLABELLED * len(y))])
    x = StandardScaler().fit(x[np.concatenate([labelled, unlabelled])]).transform(x)
    known, seen = x[labelled], y[labelled]

    def solve(regularisation: float, rows: list[int]) -> tuple[Space, np.ndarray]:
        space = Space.of_samples(np.concatenate([known[rows], x[unlabelled]]), 2)
        sources = [
            schemes.standard(space, known[rows], seen[rows]),
            schemes.unlabelled(space, x[unlabelled]),
        ]
        # Only the labels pull against the entropy, so λ is taken relative to their weight.
        regularisation *= default_weights(sources)[0]
        return space, protocol.robust_distribution(space, sources, regularisation)

    return _compared(_grrm(solve, known, seen, NO_NOISE), known, seen, x[test], y[test])


def _grrm(
    solve: Callable[[float, list[int]], tuple[Space, np.ndarray]],
    x: np.ndarray,
    y: np.ndarray,
    noise: Transformation,
) -> LinearSVC:
    solved = cache(lambda regularisation, rows: solve(regularisation, list(rows)))

    def fit(setting: tuple[float, float], rows: np.ndarray) -> LinearSVC:
        cost, regularisation = setting
        return weighted_svm(*solved(regularisation, tuple(rows)), cost)

    return _tuned(fit, list(product(SVM_COSTS, REGULARISATIONS)), x, y, noise)


def _tuned(
    fit: Callable[[Setting, np.ndarray], LinearSVC],
    candidates: Sequence[Setting],
    x: np.ndarray,
    y: np.ndarray,
    noise: Transformation,
) -> LinearSVC:
    def validate(candidate: Setting, rows: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        seen = confusion(y[held_out], fit(candidate, rows).predict(x[held_out]))
        return protocol.without_noise(seen, noise)

    return fit(cross_validated(candidates, y, validate), np.arange(len(y)))


def _compared(
    rule: LinearSVC, x: np.ndarray, y: np.ndarray, test_x: np.ndarray, test_y: np.ndarray
) -> Confusions:
    """GRRM beside a linear SVM that takes the labels as they come, and the commonest label."""
    naive = _tuned(
        lambda c, rows: LinearSVC(C=c, dual=False).fit(x[rows], y[rows]), SVM_COSTS, x, y, NO_NOISE
    )
    return {
        "GRRM": confusion(test_y, rule.predict(test_x)),
        "Naive": confusion(test_y, naive.predict(test_x)),
        "Majority": confusion(test_y, np.full(len(test_y), np.bincount(y).argmax())),
    }
