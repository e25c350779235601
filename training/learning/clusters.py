"""Greedy correlation clustering of the answers, for projects whose classes are not all known."""

from collections import Counter, defaultdict

import numpy as np

from training.constants import DENIALS, ESTABLISHED
from training.evidence import Evidence
from training.learning.arrays import table, top_of_rows
from training.learning.reliability import estimate_rates

LONGEST_CHAIN = 8
MANY_PAIRS = 5000


def placed_by_answers(evidence: Evidence, image_count: int, classes: int) -> np.ndarray:
    """[N] the class that most of an image's labels give, or else its "same" partners; or -1."""
    placed, pairs = np.full(image_count, -1), evidence.pairs()
    image, other = np.concatenate([pairs.images[pairs.same], pairs.images[pairs.same, ::-1]]).T
    images, votes, _ = evidence.labels().T
    for _ in range(LONGEST_CHAIN):
        if not len(images):
            break
        rows, places = np.unique(images, return_inverse=True)
        placed[rows] = top_of_rows(table(places, votes, 1, (len(rows), classes)), 1).indices
        image, other = image[placed[image] < 0], other[placed[image] < 0]
        images, votes = image[placed[other] >= 0], placed[other[placed[other] >= 0]]
    return placed


class Clusters:
    """Nodes are the images, then one for each named class, which is always its cluster's root.

    `links[a][b]` is the count of "same" less "different" between the clusters with those roots.
    """

    def __init__(self, evidence: Evidence, image_count: int) -> None:
        self._image_count = image_count
        self.links: dict[int, Counter[int]] = defaultdict(Counter)
        self._parent: dict[int, int] = {}
        self._size: dict[int, int] = defaultdict(lambda: 1)
        pairs, (images, names, _) = evidence.pairs(), evidence.labels().T
        if_same, if_different = pairs.given_truth(estimate_rates(evidence.all_sources()))
        telling = np.abs(np.log(if_same / if_different)) > 1
        signed = np.column_stack([pairs.images, np.where(pairs.same, 1, -1)])[telling]
        self._placed = np.zeros(0, dtype=np.int64)
        if len(signed) > MANY_PAIRS and len(np.unique(names)) >= DENIALS:
            self._placed = placed_by_answers(evidence, image_count, int(names.max()) + 1)
            edges = self._unsettled(signed).tolist()
        else:
            labels = np.column_stack([images, image_count + names, np.ones_like(names)])
            edges = np.vstack([labels, signed]).tolist()
        for first, second, sign in edges:
            self.links[first][second] += sign
            self.links[second][first] += sign
            self._parent.setdefault(first, first)
            self._parent.setdefault(second, second)
        for first, second, sign in edges:
            if sign > 0:
                self._join(self._root(first), self._root(second))

    def members(self) -> dict[int, list[int]]:
        """Each root's images, in the order of the clusters' first answers."""
        members: dict[int, list[int]] = defaultdict(list)
        rows = np.flatnonzero(self._placed >= 0)
        for row, name in zip(rows.tolist(), self._placed[rows].tolist(), strict=True):
            members[self._image_count + name].append(row)
        for node in self._parent:
            if not self.is_named(node):
                members[self._root(node)].append(node)
        return dict(members)

    def is_named(self, root: int) -> bool:
        """Whether the root is a named class."""
        return root >= self._image_count

    def has_unnamed(self) -> bool:
        return not all(self.is_named(self._root(node)) for node in self._parent)

    def _unsettled(self, edges: np.ndarray) -> np.ndarray:
        """Those of many `edges` [M, 3] that may found a class. A placed image becomes its class."""
        ends, placed = edges[:, :2], self._placed[edges[:, :2]]
        weight = np.repeat(np.where(edges[:, 2] > 0, DENIALS, 1), 2)
        counts = (placed < 0) & (np.bincount(ends.ravel(), weight)[ends] >= DENIALS)
        kept = counts.any(axis=1) & (counts | (placed >= 0)).all(axis=1)
        nodes = np.where(placed >= 0, self._image_count + placed, ends)
        return np.column_stack([nodes, edges[:, 2]])[kept]

    def _root(self, node: int) -> int:
        while self._parent[node] != node:
            node = self._parent[node]
        return node

    def _join(self, first: int, second: int) -> None:
        if first == second or (self.is_named(first) and self.is_named(second)):
            return
        needed = 2 if min(self._size[first], self._size[second]) >= ESTABLISHED else 1
        if self.links[first][second] < needed:
            return
        lost, kept = sorted((first, second), key=lambda n: (self.is_named(n), self._size[n]))
        self._parent[lost] = kept
        self._size[kept] += self._size[lost]
        for other, votes in self.links.pop(lost).items():
            del self.links[other][lost]
            if other != kept:
                self.links[kept][other] += votes
                self.links[other][kept] += votes
