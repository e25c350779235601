"""Choosing the image that stands for a class in a comparison."""

from collections.abc import Sequence

import numpy as np

from training.learning import Fit
from training.planning.history import History

VARIETY = 8
KEPT = 40
TOLERANCE = 0.01


class References:
    """For each class: the owner's images, then its surest members in turn, then the others."""

    def __init__(
        self, fit: Fit, history: History, owned: Sequence[int], rng: np.random.Generator
    ) -> None:
        self._history, self._rng = history, rng
        self._tiers: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}
        members = np.flatnonzero((history.placed >= 0) & history.usable)
        # An image that people could not compare makes a poor reference.
        trust = fit.confidence - TOLERANCE * np.minimum(history.shrugs, 3) / 2
        members = members[np.argsort(-trust[members], kind="stable")]
        is_owned = np.isin(members, np.asarray(owned, dtype=np.int64))
        for index in np.unique(history.placed[members]):
            inside = history.placed[members] == index
            others = members[inside & ~is_owned][:KEPT]
            sure = min(VARIETY, np.sum(trust[others] >= trust[others].max(initial=0) - TOLERANCE))
            self._tiers[int(index)] = members[inside & is_owned], others[:sure], others[sure:]

    def classes(self) -> list[int]:
        """The classes that have a member to show."""
        return list(self._tiers)

    def in_order(self, index: int) -> list[int]:
        """A class's members, the one to show first."""
        owned, sure, others = self._tiers[index]
        shuffled = [self._rng.permutation(owned), self._rng.permutation(sure), others]
        return [int(row) for tier in shuffled for row in tier]

    def beside(self, image: int, index: int) -> int | None:
        """A member of the class not yet shown with `image`: of another subject if there is one."""
        fresh = [row for row in self.in_order(index) if self._history.is_new(image, row)]
        apart = (row for row in fresh if not self._history.one_subject(image, row))
        return next(apart, fresh[0] if fresh else None)
