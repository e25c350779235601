"""Finding unnamed groups that may be one class with another."""

import numpy as np

from training.learning import Fit
from training.learning.arrays import unit
from training.planning.history import History

NEAREST = 4
MOST_TRIES = 6


def doubtful_splits(fit: Fit, history: History) -> list[tuple[int, int]]:
    """Pairs of classes, one of them unnamed, that look alike and are not firmly told apart."""
    classes = len(fit.known)
    if not len(fit.anchors):
        return []
    rows = np.flatnonzero(history.placed >= 0)
    centres = np.zeros((classes, fit.pool.points.shape[1]), dtype=np.float32)
    np.add.at(centres, history.placed[rows], fit.pool.points[rows])
    likeness = unit(centres) @ unit(centres).T
    likeness[:, ~centres.any(axis=1)] = -np.inf
    np.fill_diagonal(likeness, -np.inf)
    pairs = fit.evidence.pairs()
    votes = _between(history, pairs.images, np.where(pairs.same, 1, -1), classes)
    tries = _between(history, history.pairs, np.ones(len(history.pairs)), classes)
    rank = np.argsort(np.argsort(-likeness, axis=1), axis=1)
    # One wrong "different" can found a class, so it takes two to part it from its nearest.
    doubtful = (votes > 0) | ((votes == 0) & (rank < NEAREST)) | ((votes == -1) & (rank == 0))
    doubtful &= (tries < MOST_TRIES) & (likeness > -np.inf)
    doubtful[: fit.class_count] = doubtful[~centres.any(axis=1)] = False
    splits = {(int(min(a, b)), int(max(a, b))) for a, b in np.argwhere(doubtful)}
    return sorted(splits, key=lambda split: -likeness[split] - votes[split])


def _between(history: History, images: np.ndarray, counts: np.ndarray, classes: int) -> np.ndarray:
    """[K, K] the sum of `counts` over the pairs that span each two classes."""
    ends = history.placed[images]
    spans = (ends >= 0).all(axis=1)
    table = np.zeros((classes, classes))
    np.add.at(table, (ends[spans, 0], ends[spans, 1]), counts[spans])
    return table + table.T
