"""Cells and nearest neighbours, in time linear in the number of images."""

import numpy as np
from scipy import sparse

from training.learning.arrays import unit

SEARCH_CELL_SIZE = 400
CELLS_SEARCHED = 6
MOST_CANDIDATES = 6000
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


def nearest_neighbours(
    points: np.ndarray, start: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """[N - start, count] neighbours of the rows from `start` on, nearest first.

    Each point is filed under its nearest few cells and searches only its own, which is exact up to
    2,400 points. A row with too few neighbours is padded with its own index.
    """
    centres = cell_centres(points, -(-len(points) // SEARCH_CELL_SIZE), rng)
    cells = most_similar(points, centres, min(CELLS_SEARCHED, len(centres)))
    found = np.repeat(np.arange(start, len(points))[:, None], count, axis=1)
    for cell in np.unique(cells[start:, 0]):
        queries = start + np.flatnonzero(cells[start:, 0] == cell)
        candidates = np.flatnonzero(cells == cell) // cells.shape[1]
        if len(candidates) > MOST_CANDIDATES:
            others = rng.choice(candidates, MOST_CANDIDATES, replace=False)
            candidates = np.union1d(others, queries[:MOST_CANDIDATES])
        width = min(count + 1, len(candidates))
        best = candidates[most_similar(points[queries], points[candidates], width)]
        self_last = np.argsort(best == queries[:, None], axis=1, kind="stable")
        found[queries - start, : width - 1] = np.take_along_axis(best, self_last, axis=1)[:, :-1]
    return found
