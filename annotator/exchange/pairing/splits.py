"""Train, validation and test splits that share no image and no subject."""

from collections.abc import Sequence

import numpy as np

from annotator.knowledge.pairs import Ints, PairSet, components

SPLITS = ("train", "validation", "test")
# A set of linked images stays whole if it is at most this share of the smallest split.
WHOLE_SHARE = 0.25


def assign_splits(
    subjects: Sequence[str], pairs: PairSet, shares: Sequence[float], rng: np.random.Generator
) -> Ints:
    """Each image's split, as an index into `SPLITS`. `subjects` is empty text where there is none.

    Subjects are dealt at random. Small sets that pairs link are dealt whole, which loses no pair;
    a large one has to be cut.
    """
    count = len(subjects)
    firsts: dict[str, int] = {}
    unit = np.array(
        [firsts.setdefault(name, row) if name else row for row, name in enumerate(subjects)],
        np.int64,
    )
    wanted = np.array(shares) / sum(shares) * count
    linked = components(unit[pairs.first], unit[pairs.second], count)[unit]
    is_small = np.bincount(linked)[linked] <= max(2, WHOLE_SHARE * wanted[wanted > 0].min())
    _, unit, sizes = np.unique(
        np.where(is_small, count + linked, unit), return_inverse=True, return_counts=True
    )
    order = rng.permutation(len(sizes))
    middles = np.empty(len(sizes))
    middles[order] = sizes[order].cumsum() - sizes[order] / 2
    return np.searchsorted(wanted.cumsum(), middles)[unit]
