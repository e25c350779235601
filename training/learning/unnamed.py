"""Classes without a name: groups that the answers set apart from every class known so far."""

import numpy as np

from training.constants import DENIALS, ESTABLISHED
from training.evidence import Evidence, Pairs
from training.learning.arrays import TINY, unit
from training.learning.clusters import Clusters

MOST_SPLITS = 100
MOST_LOOSE_PAIRS = 4000


def find_anchors(points: np.ndarray, evidence: Evidence, class_count: int) -> np.ndarray:
    """One image for each unnamed class, oldest class first."""
    clusters, pairs = Clusters(evidence, len(points)), evidence.pairs()
    if not clusters.has_unnamed():
        return np.zeros(0, dtype=np.int64)
    members = clusters.members()
    position = {root: n for n, root in enumerate(filter(clusters.is_named, members))}
    means = _Means(points.shape[1])
    for root in position:
        means.add(points[members[root]])
    answer_counts = np.bincount(pairs.images.ravel(), minlength=len(points))
    anchors: list[int] = []
    for root, rows in members.items():
        if root in position:
            continue
        links = clusters.links[root].items()
        deniers = {position[other] for other, votes in links if votes < 0 and other in position}
        denied = len(deniers) >= min(DENIALS, len(position))
        if not denied and len(rows) <= ESTABLISHED:
            continue
        if not position or means.stands_apart(points[rows], deniers if denied else set()):
            position[root] = len(position)
            means.add(points[rows])
            anchors.append(rows[int(answer_counts[rows].argmax())])
    if anchors and len(anchors) == len(position):
        placed = [row for root in position for row in members[root]]
        loose = np.flatnonzero(~np.isin(pairs.images, placed).any(axis=1))[-MOST_LOOSE_PAIRS:]
        most = class_count - len(anchors) if class_count else MOST_SPLITS
        anchors += _split_by_appearance(points, pairs.take(loose), unit(means.all), most)
    return np.array(anchors, dtype=np.int64)


class _Means:
    """The mean point of each class found so far."""

    def __init__(self, width: int) -> None:
        self._room, self._lengths = np.zeros((1, width), dtype=np.float32), np.zeros(0)

    @property
    def all(self) -> np.ndarray:
        return self._room[: len(self._lengths)]

    def add(self, members: np.ndarray) -> None:
        if len(self._lengths) == len(self._room):
            self._room = np.vstack([self._room, self._room])
        self._room[len(self._lengths)] = mean = members.mean(axis=0)
        self._lengths = np.append(self._lengths, max(float(np.linalg.norm(mean)), TINY))

    def stands_apart(self, members: np.ndarray, deniers: set[int]) -> bool:
        """Whether a cluster was denied by the nearest class, or is plainly unlike them all."""
        mean, size = members.mean(axis=0), len(members)
        likeness = self.all @ mean
        if int(np.argmax(likeness / self._lengths)) in deniers:
            return True
        cohesion = (size**2 * mean @ mean - np.sum(members**2)) / max(size * (size - 1), 1)
        return size > ESTABLISHED and bool(likeness.max() < cohesion / 3)


def _split_by_appearance(
    points: np.ndarray, loose: Pairs, centres: np.ndarray, most: int
) -> list[int]:
    """More anchors, for imported or random pairs, which seldom touch the classes found so far.

    A k-means cell is halved if that parts clearly more "different" pairs than "same" ones.
    """
    ends, given = unit(points[loose.images.ravel()]), len(centres)
    votes, whole = np.where(loose.same, -1, 1), set[int]()
    while len(centres) - given < min(most, MOST_SPLITS):
        cell = (ends @ centres.T).argmax(axis=1)
        inside = cell[::2] == cell[1::2]
        conflicts = np.bincount(cell[::2][inside & ~loose.same], minlength=len(centres))
        conflicts[list(whole)] = 0
        if conflicts.max() < DENIALS:
            break
        worst = int(conflicts.argmax())
        halves = _halve(ends[cell == worst], centres[worst])
        pairs = inside & (cell[::2] == worst)
        side = ends[np.repeat(pairs, 2)] @ (halves[0] - halves[1]) > 0
        parted = votes[pairs][side[::2] != side[1::2]]
        if parted.sum() > 2 * np.sqrt(len(parted)):
            centres = np.vstack([centres, halves[1]])
            centres[worst] = halves[0]
        else:
            whole.add(worst)
    if len(centres) == given:
        return []
    return np.unique(loose.images.ravel()[(ends @ centres[given:].T).argmax(axis=0)]).tolist()


def _halve(members: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """[2, P] centres by 2-means, the one that starts from `centre` first."""
    halves = np.vstack([centre, members[np.argsort(members @ centre)[len(members) // 10]]])
    for _ in range(5):
        near = members @ (halves[0] - halves[1]) >= 0
        halves = unit(np.vstack([members[near].sum(axis=0), members[~near].sum(axis=0)]))
    return halves
