"""The images most worth asking about, and greedy picking that keeps a batch diverse."""

import numpy as np

from training.constants import CLASS_SPREAD, LEAN, SAFE_GUESS
from training.learning import Fit
from training.learning.arrays import unit
from training.planning.history import MOST_TRIES, History
from training.planning.value import comparison_gain, influence, label_gain, typical_rates

SIZE = 2000
LARGEST_SIZE = 4000  # each pick costs time in proportion, so a long plan of grids is cut short
LONG_SIZE = 20_000
LEAST_GAIN = 1e-6
OVERLAP = 2.0


class Shortlist:
    """Gains of C images: `compare` [C, K] against each class, and `label` [C]."""

    def __init__(
        self, fit: Fit, history: History, classes: list[int], count: int, rng: np.random.Generator
    ) -> None:
        rates = typical_rates(fit)
        doubt = 1 - np.einsum("ij,ij->i", fit.belief, fit.belief).clip(0, 1) + LEAST_GAIN
        doubt *= 1 - fit.unusable
        rows = np.flatnonzero(history.open & history.free)
        rows = rows[_best_places(doubt[rows], history.best[rows], LONG_SIZE)]
        worth = influence(fit, rows, doubt, rng) * 0.3 ** history.shrugs[rows].clip(0, 8)
        size = min(max(SIZE, 2 * count), LARGEST_SIZE)
        places = _best_places(doubt[rows] * worth, history.best[rows], size)
        self.rows = rows = rows[places]
        self.worth = (worth[places] * (1 - fit.unusable[rows])).astype(np.float32)
        self.belief, self._group = fit.belief[rows], fit.group[rows]
        self.tries = history.tries(rows, fit.belief.shape[1])
        self.compare = comparison_gain(self.belief, rates) + LEAST_GAIN * self.belief
        self.compare *= (self.tries < MOST_TRIES) & np.isin(np.arange(len(fit.known)), classes)
        # Without doubt there is nothing to check: a class that was ruled out stays ruled out.
        self.compare *= (self.tries == 0) | (self.belief > 0.1)
        self.compare *= self.belief**LEAN
        self.compare = np.asfortranarray(self.compare)
        self.label = (label_gain(self.belief, rates) + LEAST_GAIN) * ~history.named[rows]
        self._points = unit(fit.pool.points[rows])
        self._doubt = unit(self.belief)
        self._best = self.belief.argmax(axis=1)
        self._target = self.compare.argmax(axis=1)
        self._crowding = np.zeros(len(fit.known))
        self._expected_same, self._comparisons = 0.0, 0

    def best_label(self) -> tuple[float, int]:
        """The highest gain of a label, and its place in the shortlist."""
        return _top(self.label * self.worth * self._spread()[self._best])

    def best_pair(self) -> tuple[float, int, int]:
        """The highest gain of a comparison, its place in the shortlist, and the class."""
        places, target = np.arange(len(self.rows)), self._target
        if self._too_many_same():
            unlikely = self.compare * (self.belief < 0.5)
            if (unlikely.max(axis=1, initial=0) * self.worth).any():
                target = unlikely.argmax(axis=1)
        gain = self.compare[places, target] * self.worth * self._spread()[target]
        if target is not self._target:
            gain *= self.belief[places, target] < 0.5
        value, place = _top(gain)
        return value, place, int(target[place]) if value else -1

    def best_for(self, index: int, allowed: np.ndarray) -> tuple[float, int]:
        """The highest gain of a comparison with one class among `allowed` [C], and its place."""
        gain = self.compare[:, index] * self.worth * allowed
        if self._too_many_same() and gain[self.belief[:, index] < 0.5].any():
            gain *= self.belief[:, index] < 0.5
        return _top(gain)

    def best_grid(self, size: int) -> tuple[float, int]:
        """The highest total gain of `size` comparisons with one class, and that class."""
        if not len(self.rows):
            return 0.0, -1
        gain = self.compare.T * self.worth
        best = np.partition(gain, max(len(self.rows) - size, 0), axis=1)[:, -size:]
        return _top(best.sum(axis=1) * self._spread())

    def rule_out(self, place: int, index: int) -> None:
        """Drop a comparison that cannot be made."""
        self.compare[place, index] = 0
        self._target[place] = self.compare[place].argmax()

    def take(self, place: int, index: int | None = None) -> None:
        """Spend an image, on a label or against class `index`; images like it now teach less."""
        likeness = (self._points @ self._points[place]).clip(0, 1) ** OVERLAP
        self.worth *= 1 - 0.95 * likeness * (self._doubt @ self._doubt[place]).clip(0, 1)
        self.worth[place] = 0
        if self._group[place] >= len(self._crowding):
            self.worth[self._group == self._group[place]] = 0
        self.worth[self.worth > 0] += 1e-12
        self._crowding[self._best[place] if index is None else index] += 1
        if index is not None:
            self._expected_same += self.belief[place, index]
            self._comparisons += 1

    def skip(self, image: int) -> None:
        """Leave an image alone, because another question has it."""
        self.worth[self.rows == image] = 0

    def _spread(self) -> np.ndarray:
        return (1 + self._crowding) ** -CLASS_SPREAD

    def _too_many_same(self) -> bool:
        return self._expected_same > SAFE_GUESS * self._comparisons + 1


def _top(gain: np.ndarray) -> tuple[float, int]:
    if not len(gain):
        return 0.0, -1
    place = int(gain.argmax())
    return float(gain[place]), place


def _best_places(scores: np.ndarray, classes: np.ndarray, size: int) -> np.ndarray:
    """Half are the highest scores overall, and the rest the highest of each class in turn."""
    order = np.argsort(-scores, kind="stable")
    by_class = np.argsort(classes[order], kind="stable")
    ranked = classes[order[by_class]]
    rank = np.empty(len(order), dtype=np.int64)
    rank[by_class] = np.arange(len(order)) - np.searchsorted(ranked, ranked)
    rank[: size // 2] = -1
    return order[np.argsort(rank, kind="stable")[:size]]
