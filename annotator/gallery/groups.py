"""Groups that "same" answers have formed and nobody has named."""

from dataclasses import dataclass

import numpy as np

from annotator.gallery.labelling import NONE, Labelling

SHOWN_MEMBERS = 8


@dataclass(frozen=True)
class Group:
    size: int
    # The members that belong most surely.
    image_ids: list[int]


def unnamed_groups(
    labelling: Labelling, left_out: np.ndarray, most: int
) -> tuple[list[Group], int]:
    """The largest `most` groups, and how many there are in all."""
    named = np.unique(labelling.group[labelling.group_class_ids != NONE])
    members = ~np.isin(labelling.group, [NONE, *named]) & ~np.isin(labelling.image_ids, left_out)
    numbers, sizes = np.unique(labelling.group[members], return_counts=True)
    groups = []
    for place in np.argsort(-sizes, kind="stable")[:most]:
        rows = np.flatnonzero(members & (labelling.group == numbers[place]))
        surest = rows[np.argsort(-labelling.confidence[rows], kind="stable")[:SHOWN_MEMBERS]]
        groups.append(Group(len(rows), labelling.image_ids[surest].tolist()))
    return groups, len(numbers)
