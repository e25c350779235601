"""What a round of grouping leaves for the next."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from training.grouping.likeness import Likeness
from training.grouping.numbering import NO_GROUP
from training.grouping.space import Space


@dataclass(frozen=True, eq=False)
class Placing:
    """Arrays [N]."""

    group: np.ndarray
    """A lasting number from 1 up, or `NO_GROUP` until a round has seen the image."""
    former: np.ndarray
    """The number that it had before that one."""
    confidence: np.ndarray
    """That it belongs with the rest of its group or, if it is alone, that it is."""
    typicality: np.ndarray
    """How well it stands for its group."""
    worth: np.ndarray
    """Of the best question about it. Infinite while it waits to be looked at."""
    heard: np.ndarray
    """`Said.digest`, as it was when the image was last looked at."""

    @classmethod
    def blank(cls, count: int) -> Self:
        group, former, heard = np.full((3, count), NO_GROUP, np.int64)
        confidence, typicality = np.zeros((2, count), np.float32)
        return cls(group, former, confidence, typicality, np.full(count, np.inf, np.float32), heard)

    def take(self, rows: np.ndarray) -> Self:
        """A copy, with a blank for a row of -1."""
        taken = self.blank(len(rows))
        for each in fields(self):
            getattr(taken, each.name)[rows >= 0] = getattr(self, each.name)[rows[rows >= 0]]
        return taken

    def move(self, rows: np.ndarray, numbers: np.ndarray) -> None:
        changed = rows[self.group[rows] != numbers]
        self.former[changed] = self.group[changed]
        self.group[rows] = numbers


@dataclass(frozen=True, eq=False)
class Grouping:
    placing: Placing
    space: Space
    likeness: Likeness
    next_number: int = 1

    @classmethod
    def start(cls, space: Space, count: int) -> Self:
        return cls(Placing.blank(count), space, Likeness.usual())

    def in_space(self, space: Space) -> Self:
        """For another body's features. The numbers stay, and every group is looked at again."""
        placing = replace(self.placing, worth=np.full_like(self.placing.worth, np.inf))
        return replace(self, placing=placing, space=space, likeness=Likeness.usual())
