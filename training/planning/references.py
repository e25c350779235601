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
        members = np.flatnonzero((history.placed >= 0) & history.usable)
        # An image that people could not compare makes a poor reference.
        self._trust = fit.confidence - TOLERANCE * np.minimum(history.times_unanswered, 3) / 2
        self._members = members[np.lexsort((-self._trust[members], history.placed[members]))]
        self._is_owned = np.isin(self._members, np.asarray(owned, dtype=np.int64))
        self._classes = history.placed[self._members]

    def classes(self) -> np.ndarray:
        """The classes that have a member to show."""
        return self._classes[np.diff(self._classes, prepend=-1) > 0]

    def in_order(self, index: int) -> list[int]:
        """A class's members, the one to show first."""
        inside = slice(*np.searchsorted(self._classes, [index, index + 1]))
        members, is_owned = self._members[inside], self._is_owned[inside]
        others = members[~is_owned][:KEPT]
        trust = self._trust[others]
        sure = min(VARIETY, np.sum(trust >= trust.max(initial=0) - TOLERANCE))
        shuffled = [*map(self._rng.permutation, (members[is_owned], others[:sure])), others[sure:]]
        return [int(row) for tier in shuffled for row in tier]

    def beside(self, image: int, index: int) -> int | None:
        """A member of the class not yet shown with `image`: of another subject if there is one."""
        fresh = [row for row in self.in_order(index) if self._history.is_new(image, row)]
        apart = (row for row in fresh if not self._history.one_subject(image, row))
        return next(apart, fresh[0] if fresh else None)
