"""From doubts to pair questions that do not repeat or imply each other."""

from collections.abc import Iterable

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from training.grouping.doubts import Doubts


def choose_pairs(
    doubts: Doubts, group: np.ndarray, count: int, busy: Iterable[tuple[int, int]] = ()
) -> list[tuple[int, int]]:
    """The best `count` pairs of rows, the image to be placed first.

    `busy` pairs will be answered soon.
    """
    moved, claimed, linked = set[int](), set[frozenset[int]](), DisjointSet()

    def claim(mover: int, other: int) -> bool:
        """Unless an answer that is on its way may settle it."""
        home, away, pair = int(group[mover]), int(group[other]), frozenset((mover, other))
        linked.add(home)
        linked.add(away)
        if mover in moved or pair in claimed or not (home == away or linked.merge(home, away)):
            return False
        moved.add(mover)
        claimed.add(pair)
        return True

    for pair in busy:
        claim(*pair)
    chosen: list[tuple[int, int]] = []
    for row in np.argsort(-doubts.worth, kind="stable"):
        if len(chosen) == count:
            break
        if claim(*(pair := (int(doubts.mover[row]), int(doubts.other[row])))):
            chosen.append(pair)
    return chosen
