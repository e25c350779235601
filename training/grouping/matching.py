"""Which known individual a new image shows, if any."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from training.grouping.space import sums_by
from training.learning.arrays import unit

LEAST_PAIRS = 10
MOST_DEVIATIONS, LEAST_ROOM = 4, 0.2  # below the mean score of known individuals
CHUNK = 32


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Known images, sorted by their groups' numbers."""

    points: np.ndarray  # [M, P]
    group: np.ndarray  # [M]

    @cached_property
    def starts(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.group, prepend=-1))

    @property
    def numbers(self) -> np.ndarray:
        return self.group[self.starts]

    @cached_property
    def centres(self) -> np.ndarray:
        owner = np.searchsorted(self.numbers, self.group)
        return unit(sums_by(owner, self.points, len(self.starts)))

    def without(self, rows: np.ndarray) -> Self:
        return type(self)(np.delete(self.points, rows, axis=0), np.delete(self.group, rows))

    def scores(self, points: np.ndarray) -> np.ndarray:
        """[n, groups] the mean of the cosines to a group's centre and to its nearest member.

        The centre averages out one photo's accidents, and the member allows for several views.
        """
        nearest = [
            np.maximum.reduceat(part @ self.points.T, self.starts, axis=1)
            for part in np.array_split(points, len(points) // CHUNK + 1)
        ]
        return (np.concatenate(nearest) + points @ self.centres.T) / 2

    def threshold(self, rows: np.ndarray, groups: np.ndarray) -> float | None:
        """The score below which an image is new, given that `rows` show these `groups`.

        Those rows are taken out and matched. Each gives the score of a known individual
        and, with its group hidden, that of a new one. The threshold lies as many standard
        deviations from the one kind as from the other. None from too few rows.
        """
        rest = self.without(rows)
        there = np.isin(groups, rest.group)
        rows, groups = rows[there], groups[there]
        if len(rows) < LEAST_PAIRS or len(rest.numbers) < 3:
            return None
        scores = rest.scores(self.points[rows])
        known = scores[np.arange(len(rows)), np.searchsorted(rest.numbers, groups)]
        hidden = (rest.numbers == groups[:, None]) | (rest.numbers == self.group[rows, None])
        new = np.where(hidden, -1, scores).max(axis=1)
        spreads = known.std() + 1e-6, new.std() + 1e-6
        between = np.average([new.mean(), known.mean()], weights=spreads)
        # A few groups, far apart, say little of how near to one a new individual may come.
        return float(max(between, known.mean() - max(MOST_DEVIATIONS * spreads[0], LEAST_ROOM)))
