"""Every pair that the answers settle, asked or inferred, without ever listing them all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from training.deep.pairs import Indices, PairBatch
from training.evidence import Pairs
from training.learning import Fit

RUN_LENGTH = 4  # A batch takes this many images from a group at a time.
DIFFERENT_SHARE = 4  # Up to one image in this many is there for a "different" answer.


@dataclass(frozen=True, eq=False)
class KnownPairs:
    """Two images are "same" within a group, and "different" across two named groups or across
    two that an answer sets apart. Any other pair is unknown, and is left out of the loss."""

    group: Indices  # [N]; an image that is joined to no other has a group of its own.
    named_count: int  # The groups below this are named classes.
    different: Indices  # [M, 2] images said to differ.

    @classmethod
    def from_fit(cls, fit: Fit, individuals: bool = False) -> "KnownPairs":
        """The fit's groups, and the answers that it finds more likely right than wrong.

        Among many `individuals`, two groups are seldom one, so all count as named.
        """
        alone = fit.group.max(initial=fit.class_count) + 1 + np.arange(len(fit.group))
        group = np.where((fit.group >= 0) & (fit.unusable < 1), fit.group, alone)
        trusted = [
            answers.images[~answers.same & (wrong < 0.5)]
            for answers, wrong in zip(fit.evidence.answers, fit.wrong, strict=True)
            if isinstance(answers, Pairs)
        ]
        different = np.concatenate([np.zeros((0, 2), dtype=np.int64), *trusted])
        usable = (fit.unusable[different] < 1).all(axis=1)
        apart = group[different[:, 0]] != group[different[:, 1]]
        named_count = int(group.max(initial=0)) + 1 if individuals else fit.class_count
        return cls(group, named_count, different[usable & apart])

    @property
    def image_count(self) -> int:
        """How many images a batch may hold."""
        return len(np.union1d(self._joined, self.different))

    @property
    def can_teach(self) -> bool:
        """Whether there are pairs of both kinds. On one kind alone a body would learn nothing."""
        named = np.unique(self.group[self.group < self.named_count])
        both_named = len(named) > 1 and (self.group[self._joined] < self.named_count).any()
        return len(self._joined) > 0 and (bool(both_named) or len(self.different) > 0)

    def batch(self, size: int, rng: np.random.Generator) -> PairBatch:
        """Up to `size` images, drawn a few to a group so that it always holds "same" pairs."""
        answer_count = min(len(self.different), size // (2 * DIFFERENT_SHARE))
        answers = self.different[rng.choice(len(self.different), answer_count, replace=False)]
        groups = self.group[rng.choice(self._joined, max(1, (size - answers.size) // RUN_LENGTH))]
        runs = [self._some_members(group, rng) for group in groups]
        # An image drawn twice stays, as it is augmented twice. So every batch has the same shape,
        # and the kernels compiled for the first serve them all.
        images = np.concatenate([*runs, answers.ravel()])
        first, second = np.triu_indices(len(images), k=1)
        left, right = self.group[images[first]], self.group[images[second]]
        known = (left == right) | self._are_apart(left, right)
        return PairBatch(images, first[known], second[known], (left == right)[known])

    def _some_members(self, group: int, rng: np.random.Generator) -> Indices:
        members = self._members[group]
        return np.resize(
            rng.choice(members, min(len(members), RUN_LENGTH), replace=False), RUN_LENGTH
        )

    def _are_apart(self, left: Indices, right: Indices) -> NDArray[np.bool_]:
        keys = _pair_keys(left, right)
        answered = self._apart_keys[np.searchsorted(self._apart_keys, keys)] == keys
        return answered | (np.maximum(left, right) < self.named_count)

    @cached_property
    def _members(self) -> dict[int, Indices]:
        order = np.argsort(self.group, kind="stable")
        groups, starts = np.unique(self.group[order], return_index=True)
        return dict(zip(groups.tolist(), np.split(order, starts[1:]), strict=True))

    @cached_property
    def _joined(self) -> Indices:
        """The images that share a group with another."""
        return np.flatnonzero(np.bincount(self.group)[self.group] > 1)

    @cached_property
    def _apart_keys(self) -> Indices:
        """Sorted, and ending in a key above all others so that a search never runs off the end."""
        keys = np.unique(_pair_keys(*self.group[self.different].T))
        return np.append(keys, np.iinfo(np.int64).max)


def _pair_keys(left: Indices, right: Indices) -> Indices:
    return np.minimum(left, right) << 32 | np.maximum(left, right)
