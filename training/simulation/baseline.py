"""The usual way: label random images, and fit a well-tuned logistic regression."""

import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from training.learning.arrays import unit

STRENGTHS = (1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0)  # C, for rows of unit length
USUAL_STRENGTH = 30.0
FOLDS = 4
TUNING_AXES = 256  # the penalty is chosen on the principal axes, which is three times as fast
NAMED_EXAMPLES, NAME_WEIGHT = 20, 0.6  # for each class; the weight is in labels, and shared


def logistic_regression(
    features: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    rng: np.random.Generator,
    named: np.ndarray | None = None,
) -> Callable[[np.ndarray], np.ndarray]:
    """A function from raw features to classes, fitted on `labels` of some `rows` of the pool.

    Features are centred on the pool and scaled to unit length. The penalty is chosen by
    cross-validation on the labels. `named` [N, K] is the class names' guess, where there is one.
    """
    if named is None and len(np.unique(labels)) < 2:
        return lambda raw: np.full(len(raw), labels[0] if len(labels) else -1)
    mean = features.mean(axis=0)
    points = unit(features - mean)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        strength = _best_strength(points[rows], labels, rng) if len(rows) else USUAL_STRENGTH
        rows, labels, weights = with_named_examples(rows, labels, named)
        model = LogisticRegression(C=strength, max_iter=300).fit(points[rows], labels, weights)
    return lambda raw: model.predict(unit(raw - mean))


def with_named_examples(
    rows: np.ndarray, labels: np.ndarray, named: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Rows, labels and weights: the labels, then each name's best images at a slight weight."""
    if named is None:
        return rows, labels, np.ones(len(rows))
    count = max(1, min(NAMED_EXAMPLES, int(0.7 * len(named) / named.shape[1])))
    best = np.argsort(-named, axis=0)[:count]
    classes = np.tile(np.arange(named.shape[1]), count)
    weights = np.append(np.ones(len(rows)), np.full(best.size, NAME_WEIGHT / count))
    return np.append(rows, best), np.append(labels, classes), weights


def _best_strength(points: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> float:
    points = points @ np.linalg.eigh(points.T @ points)[1][:, -min(TUNING_AXES, len(points)) :]
    order = rng.permutation(len(labels))
    fold = np.empty(len(labels), dtype=np.int64)
    fold[order[np.argsort(labels[order], kind="stable")]] = np.arange(len(labels)) % FOLDS
    right = np.zeros(len(STRENGTHS))
    for held in (fold == index for index in range(FOLDS)):
        if not held.any() or len(np.unique(labels[~held])) < 2:
            continue
        for place, strength in enumerate(STRENGTHS):
            # From a warm start L-BFGS often takes no step, and the last penalty is scored again.
            model = LogisticRegression(C=strength, max_iter=300).fit(points[~held], labels[~held])
            right[place] += np.sum(model.predict(points[held]) == labels[held])
    # Neighbouring strengths vote too, since a few held-out labels make a noisy judge.
    smoothed = np.convolve(np.pad(right, 1, mode="edge"), [1, 2, 1], mode="valid")
    tie_break = np.abs(np.log(np.array(STRENGTHS) / USUAL_STRENGTH)) / 100
    return STRENGTHS[int(np.argmax(smoothed - tie_break))]
