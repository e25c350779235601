"""Greedy correlation clustering of the answers, for projects whose classes are not all known."""

from collections import Counter, defaultdict

import numpy as np

from training.constants import ESTABLISHED
from training.evidence import Evidence
from training.learning.reliability import estimate_rates


class Clusters:
    """Nodes are the images, then one for each named class, which is always its cluster's root.

    `links[a][b]` is the count of "same" less "different" between the clusters with those roots.
    """

    def __init__(self, evidence: Evidence, image_count: int) -> None:
        self._image_count = image_count
        self.links: dict[int, Counter[int]] = defaultdict(Counter)
        self._parent: dict[int, int] = {}
        self._size: dict[int, int] = defaultdict(lambda: 1)
        edges = [(int(image), image_count + int(name), 1) for image, name, _ in evidence.labels()]
        pairs = evidence.pairs()
        if_same, if_different = pairs.given_truth(estimate_rates(evidence.all_sources()))
        telling = np.abs(np.log(if_same / if_different)) > 1
        edges += np.column_stack([pairs.images, np.where(pairs.same, 1, -1)])[telling].tolist()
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
        for node in self._parent:
            if not self.is_named(node):
                members[self._root(node)].append(node)
        return dict(members)

    def is_named(self, root: int) -> bool:
        """Whether the root is a named class."""
        return root >= self._image_count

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
