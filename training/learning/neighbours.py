"""Cells of like points, and exact searches among few. `index.py` searches among many."""

import numpy as np
from scipy import sparse

from training.learning.arrays import unit

SEARCH_CELL_SIZE = 400
CHUNK = 2048


def cell_centres(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """[count, P] centres from spherical k-means on a sample of the points."""
    sample = points[rng.permutation(len(points))[: 60 * count]]
    centres = unit(sample[:count])
    for _ in range(6):
        cell = (sample @ centres.T).argmax(axis=1)
        members = sparse.csr_array(
            (np.ones(len(cell), np.float32), (cell, np.arange(len(cell)))),
            shape=(len(centres), len(cell)),
        )
        centres = unit(members @ sample + 1e-3 * centres)
    return centres


def order_by_cell(points: np.ndarray) -> np.ndarray:
    """[N] an order in which near points tend to be close. Only speed may depend on it."""
    count = -(-len(points) // SEARCH_CELL_SIZE)
    centres = cell_centres(points, count, np.random.default_rng(0))
    return np.argsort(most_similar(points, centres, 1)[:, 0], kind="stable")


def most_similar(queries: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    """[Q, count] for each query, the points of highest dot product, best first."""
    found = np.empty((len(queries), count), dtype=np.int64)
    opposite = -points.T
    for start in range(0, len(queries), CHUNK):
        distance = queries[start : start + CHUNK] @ opposite
        if count == 1:
            found[start : start + CHUNK, 0] = distance.argmin(axis=1)
            continue
        best = np.argpartition(distance, count - 1, axis=1)[:, :count]
        order = np.take_along_axis(distance, best, axis=1).argsort(axis=1)
        found[start : start + CHUNK] = np.take_along_axis(best, order, axis=1)
    return found
