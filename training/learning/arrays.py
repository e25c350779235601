"""Row-wise arithmetic on dense and sparse arrays, in float32."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

TINY = 1e-12
CHUNK_CELLS = 1_000_000


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length one; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.maximum(lengths, TINY)[:, None]


def shares(weights: np.ndarray) -> np.ndarray:
    """Non-negative weights scaled to sum to one along the last axis; zeros stay zero."""
    return weights / np.maximum(np.einsum("...k->...", weights), 1e-30)[..., None]


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis, never so small that arithmetic on them turns slow."""
    shifted = logits - logits.max(axis=-1, keepdims=True, initial=-np.inf)
    return shares(np.exp(np.maximum(shifted, -30, out=shifted), out=shifted))


def highest(scores: np.ndarray, count: int) -> np.ndarray:
    """[n, at most count] the columns of each row's highest scores, in any order."""
    if count >= scores.shape[1]:
        return np.tile(np.arange(scores.shape[1]), (len(scores), 1))
    return np.argpartition(scores, -count, axis=1)[:, -count:]


def in_chunks(rows: np.ndarray, width: int) -> Iterator[np.ndarray]:
    """Parts of `rows`, each small enough for an array that has `width` numbers for every row."""
    step = max(CHUNK_CELLS // max(width, 1), 1)
    return (rows[start : start + step] for start in range(0, len(rows), step))


def gram(points: np.ndarray, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """[P, P] the weighted sum of the outer products of `points` [N, P] at `rows`."""
    total = np.zeros((points.shape[1],) * 2, dtype=np.float32)
    for part in in_chunks(np.arange(len(rows)), points.shape[1]):
        scaled = points[rows[part]]
        scaled *= np.sqrt(weights[part], dtype=np.float32)[:, None]
        total += scaled.T @ scaled
    return total


def table(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray | float, shape: tuple[int, int]
) -> sparse.csr_array:
    """A sparse matrix in which the values at one place are summed."""
    values = np.broadcast_to(values, rows.shape).astype(np.float32)
    return sparse.csr_array((values, (rows, columns)), shape)


def scaled_rows(matrix: sparse.csr_array, factors: np.ndarray) -> sparse.csr_array:
    data = matrix.data * np.repeat(factors.astype(np.float32), np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices.copy(), matrix.indptr.copy()), matrix.shape)


def top_of_rows(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """Only each row's `count` highest values."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((-matrix.data, rows))
    kept = order[np.arange(len(rows)) - matrix.indptr[rows] < count]
    return table(rows[kept], matrix.indices[kept], matrix.data[kept], matrix.shape)
