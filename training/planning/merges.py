"""Finding unnamed groups that may be one class with another."""

import numpy as np
from scipy import sparse

from training.learning import Fit
from training.learning.arrays import table, unit
from training.learning.index import nearest
from training.planning.history import History

NEAREST = 4
MOST_TRIES = 6


def doubtful_splits(fit: Fit, history: History) -> list[tuple[int, int]]:
    """Pairs of classes, one of them unnamed, that look alike and are not firmly told apart."""
    if not len(fit.anchors):
        return []
    rows, count = np.flatnonzero(history.placed >= 0), len(fit.known)
    present, member = np.unique(history.placed[rows], return_inverse=True)
    centres = unit(table(member, rows, 1, (len(present), len(fit.pool))) @ fit.pool.points)
    unnamed = np.flatnonzero(present >= fit.class_count)
    if len(present) < 2 or not len(unnamed):
        return []
    pairs = fit.evidence.pairs()
    votes = _between(history, pairs.images, np.where(pairs.same, 1, -1), count)
    tries = _between(history, history.pairs, np.ones(len(history.pairs)), count)
    near = nearest(centres[unnamed], centres, min(NEAREST, len(present) - 1), own=unnamed)[0]
    first, second = np.repeat(present[unnamed], near.shape[1]), present[near.ravel()]
    # One wrong "different" can found a class, so it takes two to part it from its nearest.
    doubtful = votes[first, second] >= np.where(np.arange(near.size) % near.shape[1], 0, -1)
    linked = np.column_stack((votes > 0).nonzero())
    splits = np.vstack([np.column_stack([first, second])[doubtful], linked])
    splits = np.unique(np.sort(splits, axis=1), axis=0)
    splits = splits[(splits[:, 1] >= fit.class_count) & (splits[:, 0] != splits[:, 1])]
    if not len(splits):
        return []
    first, second = splits.T
    likeness = np.einsum("ij,ij->i", *centres[np.searchsorted(present, splits.T)])
    order = np.argsort(-likeness - votes[first, second], kind="stable")
    return [(a, b) for a, b in splits[order[tries[first, second][order] < MOST_TRIES]].tolist()]


def _between(
    history: History, images: np.ndarray, counts: np.ndarray, classes: int
) -> sparse.csr_array:
    """[K, K] the sum of `counts` over the pairs that span each two classes."""
    ends = history.placed[images]
    spans = (ends >= 0).all(axis=1)
    one_way = table(ends[spans, 0], ends[spans, 1], counts[spans], (classes, classes))
    return one_way + one_way.T
