"""Sets of images, and links between them, as parallel arrays."""

from typing import NamedTuple

import numpy as np

from training.grouping.space import sums_by
from training.learning.arrays import unit
from training.learning.neighbours import most_similar


def dots(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", one, other)


def renumbered(labels: np.ndarray) -> np.ndarray:
    """The same partition, numbered from 0 with no gaps."""
    return np.unique(labels, return_inverse=True)[1]


def couple_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """One number for each couple, the same in either order."""
    return np.minimum(first, second) << 32 | np.maximum(first, second)


class Links(NamedTuple):
    """Couples of images or of sets, with the log odds that answers give to their being one."""

    first: np.ndarray
    second: np.ndarray
    support: np.ndarray

    @classmethod
    def to_nearest(cls, rows: np.ndarray, nearest: np.ndarray) -> "Links":
        """From each of `rows` [n] to its `nearest` [n, k], where -1 is none."""
        found = nearest >= 0
        return cls(rows[found.nonzero()[0]], nearest[found], np.zeros(found.sum()))

    @classmethod
    def through(cls, bundles: np.ndarray, support: float) -> "Links":
        """A chain through the images of each of the `bundles` [N], where -1 is none."""
        rows = np.flatnonzero(bundles >= 0)
        rows = rows[np.argsort(bundles[rows], kind="stable")]
        chain = cls(rows[:-1], rows[1:], np.full(len(rows[1:]), support))
        return chain.take(bundles[chain.first] == bundles[chain.second])

    @classmethod
    def joined(cls, *parts: "Links") -> "Links":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: np.ndarray) -> "Links":
        return Links(*(column[index] for column in self))

    def ends(self) -> np.ndarray:
        return np.concatenate([self.first, self.second])

    def between(self, owner: np.ndarray) -> "Links":
        """One link for each couple of owners, with the sum of its support."""
        one, other = owner[self.first], owner[self.second]
        keys, place = np.unique(couple_keys(one, other)[one != other], return_inverse=True)
        support = np.bincount(place, self.support[one != other], len(keys))
        return Links(keys >> 32, keys & 0xFFFFFFFF, support.astype(float))


class Parts(NamedTuple):
    """Sets of images, each known by the sum of its points, its size and a typical member."""

    sums: np.ndarray
    sizes: np.ndarray
    faces: np.ndarray

    @classmethod
    def singles(cls, points: np.ndarray) -> "Parts":
        return cls(points, np.ones(len(points), np.float32), np.arange(len(points)))

    @classmethod
    def of(cls, points: np.ndarray, owner: np.ndarray) -> "Parts":
        """`owner` [N] has no gaps."""
        sizes = np.bincount(owner).astype(np.float32)
        sums, faces = sums_by(owner, points, len(sizes)), np.zeros(len(sizes), np.int64)
        typical = np.argsort(dots(points, sums[owner]), kind="stable")
        faces[owner[typical]] = typical
        return cls(sums, sizes, faces)

    @classmethod
    def joined(cls, *parts: "Parts") -> "Parts":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, index: np.ndarray) -> "Parts":
        return Parts(*(column[index] for column in self))

    def without(self, inner: "Parts", where: np.ndarray | bool = True) -> "Parts":
        share = np.broadcast_to(where, self.sizes.shape)
        sizes = (self.sizes - inner.sizes * share).clip(1)
        return Parts(self.sums - inner.sums * share[:, None], sizes, self.faces)

    @property
    def means(self) -> np.ndarray:
        return self.sums / self.sizes[:, None]

    def similarity(self, other: "Parts") -> np.ndarray:
        """Row for row, the mean cosine between their members."""
        return dots(self.sums, other.sums) / (self.sizes * other.sizes)

    def nearest(
        self, among: "Parts", count: int, *barred: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """[n, count] the most similar of `among`, and that similarity. Both are -1 for none.

        Each of `barred` [n] is a row of `among` to pass over.
        """
        means, theirs = self.means, among.means
        # Mostly by direction, as the mean of a large group is shorter than that of a stray.
        sought = unit(theirs) * np.sqrt(among.sizes / (among.sizes + 2))[:, None]
        found = most_similar(means, sought, min(count + len(barred), len(theirs)))
        found = np.pad(found, ((0, 0), (0, count + len(barred))), constant_values=-1)
        for rows in barred:
            found[found == rows[:, None]] = -1
        found = np.take_along_axis(found, np.argsort(found < 0, kind="stable")[:, :count], axis=1)
        alike = np.column_stack([dots(means, theirs[column]) for column in found.T])
        return found, np.where(found < 0, -1, alike)
