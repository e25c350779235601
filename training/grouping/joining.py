"""Agglomerative clustering on a sparse graph, with many joins at each step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from training.grouping.parts import Links, Parts, dots

NO_MARK = -1
CHUNK = 16_384

# The worth of joining each couple, given the answers' support. Only a positive one is joined.
Merit = Callable[[Parts, Parts, np.ndarray], np.ndarray]


class Step(NamedTuple):
    """Joins made at once. The smaller side of each goes into the larger."""

    lost: np.ndarray
    kept: np.ndarray
    absorbed: Parts
    kept_faces: np.ndarray
    support: np.ndarray


class Clusters:
    """A cluster goes by the row of one of the parts that it began with. Other rows are stale."""

    def __init__(self, points: np.ndarray, parts: Parts | None = None) -> None:
        """From each image by itself, or from `parts` whose faces are rows of `points`."""
        self.points = points
        self.parts = Parts(*(column.copy() for column in parts or Parts.singles(points)))
        self.of = np.arange(len(self.parts.sizes))
        self.steps: list[Step] = []

    def join(self, links: Links, merit: Merit, marks: np.ndarray) -> None:
        """Until no link has merit. Rows with different `marks` never come together."""
        count = len(self.of)
        mark = np.full(count, NO_MARK)
        np.maximum.at(mark, self.of, marks)
        links = links.between(self.of)
        worth = self._worth(links, merit, mark)
        while (worth > 0).any():
            chosen = links.take(_mutual_best(links, worth, count))
            swap = self.parts.sizes[chosen.first] < self.parts.sizes[chosen.second]
            kept = np.where(swap, chosen.second, chosen.first)
            lost = np.where(swap, chosen.first, chosen.second)
            self._absorb(kept, lost, chosen.support)
            mark[kept] = np.maximum(mark[kept], mark[lost])
            heir, changed = np.arange(count), np.zeros(count, bool)
            heir[lost], changed[kept], changed[lost] = kept, True, True
            self.of = heir[self.of]
            touched = changed[links.first] | changed[links.second]
            renewed = links.take(touched).between(heir)
            links = Links.joined(links.take(~touched), renewed)
            worth = np.append(worth[~touched], self._worth(renewed, merit, mark))

    def roots_before(self, rows: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """The cluster that each row was in, just before the step of that number."""
        heir, when = np.arange(len(self.of)), np.full(len(self.of), len(self.steps))
        for number, step in enumerate(self.steps):
            heir[step.lost], when[step.lost] = step.kept, number
        while (earlier := when[rows] < steps).any():
            rows = np.where(earlier, heir[rows], rows)
        return rows

    def _worth(self, links: Links, merit: Merit, mark: np.ndarray) -> np.ndarray:
        one, other = mark[links.first], mark[links.second]
        free = np.flatnonzero((one == other) | (one == NO_MARK) | (other == NO_MARK))
        worth = np.zeros(len(one))
        for start in range(0, len(free), CHUNK):
            first, second, support = links.take(rows := free[start : start + CHUNK])
            worth[rows] = merit(self.parts.take(first), self.parts.take(second), support)
        return worth

    def _absorb(self, kept: np.ndarray, lost: np.ndarray, support: np.ndarray) -> None:
        sums, sizes, faces = self.parts
        self.steps.append(Step(lost, kept, self.parts.take(lost), faces[kept], support))
        sums[kept] += sums[lost]
        sizes[kept] += sizes[lost]
        gain = dots(self.points[faces[lost]] - self.points[faces[kept]], sums[kept])
        faces[kept] = np.where(gain > 0, faces[lost], faces[kept])


def _mutual_best(links: Links, worth: np.ndarray, count: int) -> np.ndarray:
    """The links that are the best of both their ends. No two of them share an end."""
    ranked = np.flatnonzero(worth > 0)
    # Ties go by a scramble of the rows, or a chain of equal links would close one link a step.
    ranked = ranked[np.lexsort((ranked * 2654435761 % 2**32, worth[ranked]))]
    ranks, best = np.arange(len(ranked)), np.full(count, -1)
    first, second = links.first[ranked], links.second[ranked]
    np.maximum.at(best, first, ranks)
    np.maximum.at(best, second, ranks)
    return ranked[(best[first] == ranks) & (best[second] == ranks)]
