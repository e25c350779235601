"""Classes without a name: groups that the answers set apart from every class known so far."""

from collections import Counter, defaultdict

import numpy as np

from training.evidence import ErrorRates, Evidence
from training.learning.arrays import unit

DENIALS = 3  # a new class differs from this many known ones, its nearest among them
ESTABLISHED = 3  # two groups of this size are not merged on the word of one answer
MOST_UNNAMED = 500


def find_anchors(
    points: np.ndarray, evidence: Evidence, class_count: int, rates: ErrorRates
) -> np.ndarray:
    """One image for each unnamed class, oldest class first."""
    clusters = _Clusters(evidence, class_count, rates, len(points))
    members = clusters.members()
    classes = [root for root in members if root >= len(points) and members[root]]
    centres = [unit(points[members[root]].sum(axis=0, keepdims=True))[0] for root in classes]
    position = {root: index for index, root in enumerate(classes)}
    answer_counts = np.bincount(evidence.pairs().images.ravel(), minlength=len(points))
    anchors: list[int] = []
    for root, rows in members.items():
        if root >= len(points) or len(anchors) == MOST_UNNAMED:
            continue
        links = clusters.links[root]
        deniers = {position[other] for other in links if other in position and links[other] < 0}
        if len(deniers) < min(DENIALS, len(classes)):
            continue
        centre = unit(points[rows].sum(axis=0, keepdims=True))[0]
        if not classes or int(np.argmax(np.array(centres) @ centre)) in deniers:
            position[root] = len(classes)
            classes.append(root)
            centres.append(centre)
            anchors.append(rows[int(answer_counts[rows].argmax())])
    return np.array(anchors, dtype=np.int64)


class _Clusters:
    """Greedy correlation clustering. Nodes are images, then one for each named class."""

    def __init__(
        self, evidence: Evidence, class_count: int, rates: ErrorRates, image_count: int
    ) -> None:
        self.image_count = image_count
        self.links: dict[int, Counter[int]] = defaultdict(Counter)
        self.parent: dict[int, int] = {}
        self.size: dict[int, int] = defaultdict(lambda: 1)
        edges = [(int(image), image_count + int(name), 1) for image, name, _ in evidence.labels()]
        pairs = evidence.pairs()
        if_same, if_different = pairs.given_truth(rates)
        telling = np.abs(np.log(if_same / if_different)) > 1
        signs = np.where(pairs.same, 1, -1)
        edges += np.column_stack([pairs.images, signs])[telling].tolist()
        for first, second, sign in edges:
            self.links[first][second] += sign
            self.links[second][first] += sign
            self.parent.setdefault(first, first)
            self.parent.setdefault(second, second)
        for first, second, sign in edges:
            if sign > 0:
                self._join(self._root(first), self._root(second))

    def members(self) -> dict[int, list[int]]:
        """Each cluster's images, in the order of the clusters' first answers."""
        members: dict[int, list[int]] = defaultdict(list)
        for node in self.parent:
            if node < self.image_count:
                members[self._root(node)].append(node)
        return dict(members)

    def _root(self, node: int) -> int:
        while self.parent[node] != node:
            node = self.parent[node]
        return node

    def _join(self, first: int, second: int) -> None:
        if first == second or min(first, second) >= self.image_count:
            return
        needed = 2 if min(self.size[first], self.size[second]) >= ESTABLISHED else 1
        if self.links[first][second] < needed:
            return
        lost, kept = sorted((first, second), key=lambda n: (n >= self.image_count, self.size[n]))
        self.parent[lost] = kept
        self.size[kept] += self.size[lost]
        for other, votes in self.links.pop(lost).items():
            del self.links[other][lost]
            if other != kept:
                self.links[kept][other] += votes
                self.links[other][kept] += votes
