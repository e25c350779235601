"""Which named images may stand for their class in a check.

A comparison only shows that two images agree. If the reference was misnamed and its look-alikes
followed it, every comparison would pass. So its name must be borne out by something else.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

ENOUGH_NAMES = 3
MOST_DOUBT = 0.1


class Name(NamedTuple):
    image: int
    column: int
    firm: bool
    """An owner's reference, a ruling, or a name that the model had foretold among many."""


def is_foretold(named: int, suggested: Sequence[int], class_count: int) -> bool:
    """Only among many classes is a slip unlikely to land on a suggestion."""
    return named in suggested[: class_count // 10]


def vouched(
    names: Sequence[Name], labels: np.ndarray, doubt: np.ndarray, can_name: bool = True
) -> list[int]:
    """Rows of `labels` [N], the surest first: firm, named twice, or one of several in a class.

    Where no names are asked for, the owner's own names are all that defines a class.
    """
    standing = [name for name in names if labels[name.image] == name.column]
    times = Counter(name.image for name in standing)
    firm = {name.image for name in standing if name.firm or times[name.image] > 1}
    sure = [image for image in times if doubt[image] < MOST_DOUBT]
    named = Counter(labels[sure].tolist())
    chosen = firm.union(image for image in sure if named[labels[image]] >= ENOUGH_NAMES)
    chosen = chosen if can_name else set(times)
    return sorted(chosen, key=lambda image: (image not in firm, doubt[image], image))
