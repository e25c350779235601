"""Nearest neighbours by cosine, from a USearch graph that grows with the points and can be stored.

USearch has wheels for every platform, and brings no second OpenMP runtime to clash with torch's on
macOS or Windows, as faiss does.
"""

from typing import Any, Self

import numpy as np

from training.learning.arrays import TINY, unit
from training.learning.neighbours import most_similar

MOST_EXACT = 12_000  # Up to here, comparing every point with every other is quicker than a graph.
SPARE = 14  # The graph knows the points roughly, so it offers more than are wanted.
CHUNK = 1024


class NeighbourIndex:
    """Rows are numbered in the order that they were added. Each is kept as one byte an axis."""

    def __init__(self, width: int) -> None:
        from usearch.index import Index  # Small projects never load it.

        self._graph: Any = Index(
            ndim=width, metric="cos", dtype="i8", expansion_add=40, expansion_search=32
        )

    def __len__(self) -> int:
        return len(self._graph)

    def add(self, points: np.ndarray) -> None:
        """Append points [n, at least the width]. Further axes are left out."""
        for start in range(0, len(points), CHUNK):
            codes = self._codes(points[start : start + CHUNK])
            # On one thread, as the graph would otherwise differ from run to run.
            self._graph.add(len(self) + np.arange(len(codes)), codes, threads=1)

    def search(self, queries: np.ndarray, count: int) -> np.ndarray:
        """[Q, count] rows near each query, about the nearest first. -1 where there are too few."""
        rows = np.full((len(queries), count), -1, dtype=np.int64)
        if not len(queries) or not len(self):
            return rows
        found = self._graph.search(self._codes(queries), count, threads=1)
        if len(queries) == 1:  # USearch drops the batch's axis.
            rows[0, : len(found.keys)] = found.keys
            return rows
        return np.where(np.arange(count) < found.counts[:, None], found.keys.astype(np.int64), rows)

    def copy(self) -> Self:
        return self.from_array(self.to_array())

    def to_array(self) -> np.ndarray:
        """The whole index as bytes, ready for safetensors."""
        return np.frombuffer(self._graph.save(), dtype=np.uint8)

    @classmethod
    def from_array(cls, saved: np.ndarray) -> Self:
        """The inverse of `to_array`."""
        index = cls(int(saved[:8].view("<u4")[1]))  # It begins with its count and its width.
        index._graph.load(saved.data)
        return index

    def _codes(self, points: np.ndarray) -> np.ndarray:
        points = points[:, : self._graph.ndim]
        scale = 127 / np.maximum(np.abs(points).max(axis=1, keepdims=True), TINY)
        return np.rint(points * scale).astype(np.int8)


def index_for(points: np.ndarray, width: int | None = None) -> NeighbourIndex | None:
    """An index of the first `width` axes of `points` [N, P], unless they are few."""
    if len(points) <= MOST_EXACT:
        return None
    index = NeighbourIndex(min(width or points.shape[1], points.shape[1]))
    index.add(points)
    return index


def nearest(
    queries: np.ndarray,
    points: np.ndarray,
    count: int,
    index: NeighbourIndex | None = None,
    own: np.ndarray | None = None,
    indexed_rows: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """[Q, count] the rows of `points` nearest to each query, best first, and their cosines.

    It is exact without an `index` of the points. `own` [Q] is a row to leave out for each query.
    `indexed_rows` gives the row of each point in the index, or -1, if the two are not in step.
    Where there are too few, the row is -1 and its cosine is -1.
    """
    rows = np.full((len(queries), count), -1, dtype=np.int64)
    cosines = np.full((len(queries), count), -1, dtype=np.float32)
    directions = unit(points) if index is None else points
    for start in range(0, len(queries) if len(points) else 0, CHUNK):
        part = slice(start, start + CHUNK)
        asked = unit(queries[part])
        if index is None:
            offered = most_similar(asked, directions, min(count + 1, len(points)))
        else:
            offered = index.search(asked, count + SPARE)
            if indexed_rows is not None:
                offered = np.where(offered < 0, -1, indexed_rows[offered])
        others = points[offered]
        lengths = np.sqrt(np.einsum("qkp,qkp->qk", others, others))
        likeness = (others @ asked[:, :, None])[:, :, 0] / np.maximum(lengths, TINY)
        barred = offered < 0 if own is None else (offered < 0) | (offered == own[part, None])
        offered[barred], likeness[barred] = -1, -2
        best = np.argsort(-likeness, axis=1, kind="stable")[:, :count]
        rows[part, : best.shape[1]] = np.take_along_axis(offered, best, axis=1)
        cosines[part, : best.shape[1]] = np.take_along_axis(likeness, best, axis=1).clip(-1, 1)
    return rows, cosines


def nearest_others(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """`nearest` for every one of `points` among the others, in about linear time."""
    return nearest(points, points, count, index_for(points), np.arange(len(points)))
