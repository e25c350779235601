"""The images most worth asking about, and greedy picking that keeps a batch diverse."""

from dataclasses import replace

import numpy as np

from training.constants import CLASS_SPREAD, LEAN, SAFE_GUESS
from training.learning import Fit
from training.learning.arrays import unit
from training.planning.history import MOST_TRIES, History
from training.planning.value import comparison_gain, influence, label_gain, typical_rates

SIZE = 2000
LARGEST_SIZE = 4000  # each pick costs time in proportion, so a long plan of grids is cut short
LONG_SIZE = 8000
LEAST_GAIN = 1e-6
OVERLAP = 2.0


class Shortlist:
    """Gains of C images: `compare` [C, W] against their plausible classes, and `label` [C]."""

    def __init__(
        self, fit: Fit, history: History, classes: np.ndarray, count: int, rng: np.random.Generator
    ) -> None:
        rates = typical_rates(fit)
        listed = fit.chances.listed
        doubt = 1 - np.einsum("ij,ij->i", listed, listed).clip(0, 1) + LEAST_GAIN
        doubt *= 1 - fit.unusable
        rows = np.flatnonzero(history.open & history.free)
        rows = rows[_best_places(doubt[rows], history.best[rows], LONG_SIZE)]
        worth = influence(fit, rows, doubt, rng) * 0.3 ** history.times_unanswered[rows].clip(0, 8)
        size = min(max(SIZE, 2 * count), LARGEST_SIZE)
        places = _best_places(doubt[rows] * worth, history.best[rows], size)
        self.rows = rows = rows[places]
        self.worth = (worth[places] * (1 - fit.unusable[rows])).astype(np.float32)
        chances, self._group = fit.chances.take(rows), fit.group[rows]
        self.belief, self._classes = chances.listed, chances.classes
        self._tries = history.tries(rows, self._classes)
        self.compare = comparison_gain(self.belief, rates) + LEAST_GAIN * self.belief
        self.compare *= (self._tries < MOST_TRIES) & np.isin(self._classes, classes)
        # Without doubt there is nothing to check: a class that was ruled out stays ruled out.
        self.compare *= (self._tries == 0) | (self.belief > 0.1)
        self.compare *= self.belief**LEAN
        self.label = label_gain(self.belief, len(fit.known), rates) + LEAST_GAIN
        self.label *= ~history.named[rows]
        self._points = unit(fit.pool.sketch[rows])
        self._doubt = replace(chances, listed=unit(self.belief)).matrix(LEAST_GAIN)
        self._best = chances.best
        self._likely = self.compare.argmax(axis=1)
        self._unlikely = (self.compare * (self.belief < 0.5)).argmax(axis=1)
        # The places and slots at which each class is listed, one class after another.
        order = np.argsort(self._classes, axis=None, kind="stable")
        self._places, self._slots = np.divmod(order, self._classes.shape[1])
        self._starts = np.searchsorted(self._classes.ravel()[order], np.arange(len(fit.known) + 1))
        self._crowding = np.zeros(len(fit.known))
        self._expected_same, self._comparisons = 0.0, 0

    def best_label(self) -> tuple[float, int]:
        """The highest gain of a label, and its place in the shortlist."""
        return _top(self.label * self.worth * self._spread()[self._best])

    def best_pair(self) -> tuple[float, int, int]:
        """The highest gain of a comparison, its place in the shortlist, and the class."""
        places, slots = np.arange(len(self.rows)), self._likely
        gain = self.compare[places, slots] * self.worth
        if self._too_many_same():
            unlikely = self.compare[places, self._unlikely] * self.worth
            unlikely *= self.belief[places, self._unlikely] < 0.5
            gain, slots = (unlikely, self._unlikely) if unlikely.any() else (gain, slots)
        target = self._classes[places, slots]
        value, place = _top(gain * self._spread()[target])
        return value, place, int(target[place]) if value else -1

    def best_for(self, index: int, allowed: np.ndarray) -> tuple[float, int]:
        """The highest gain of a comparison with one class among `allowed` [C], and its place."""
        span = slice(*self._starts[index : index + 2])
        places, slots = self._places[span], self._slots[span]
        gain = self.compare[places, slots] * self.worth[places] * allowed[places]
        if self._too_many_same() and gain[unlikely := self.belief[places, slots] < 0.5].any():
            gain *= unlikely
        value, best = _top(gain)
        return value, int(places[best]) if value else -1

    def best_grid(self, size: int) -> tuple[float, int]:
        """The highest total gain of `size` comparisons with one class, and that class."""
        best, listed = (0.0, -1), np.flatnonzero(np.diff(self._starts))
        if not len(listed):
            return best
        gain = self.compare[self._places, self._slots] * self.worth[self._places]
        starts, spread = self._starts[listed], self._spread()[listed]
        most = np.minimum(np.add.reduceat(gain, starts), size * np.maximum.reduceat(gain, starts))
        for position in np.argsort(-most * spread, kind="stable"):
            if most[position] * spread[position] <= best[0]:
                break
            own = gain[starts[position] : self._starts[listed[position] + 1]]
            best = max(
                best, (float(np.sort(own)[-size:].sum() * spread[position]), int(listed[position]))
            )
        return best

    def was_tried(self, place: int, index: int) -> bool:
        """Whether the image has been compared with a member of the class."""
        return bool(self._tries[place, self._classes[place] == index].any())

    def rule_out(self, place: int, index: int) -> None:
        """Drop a comparison that cannot be made."""
        self.compare[place, self._classes[place] == index] = 0
        self._likely[place] = self.compare[place].argmax()
        self._unlikely[place] = (self.compare[place] * (self.belief[place] < 0.5)).argmax()

    def take(self, place: int, index: int | None = None) -> None:
        """Spend an image, on a label or against class `index`; images like it now teach less."""
        likeness = (self._points @ self._points[place]).clip(0, 1) ** OVERLAP
        own = np.zeros(len(self._crowding), dtype=np.float32)
        own[self._classes[place]] = unit(self.belief[[place]])[0]
        self.worth *= 1 - 0.95 * likeness * (self._doubt @ own).clip(0, 1)
        self.worth[place] = 0
        if self._group[place] >= len(self._crowding):
            self.worth[self._group == self._group[place]] = 0
        self.worth[self.worth > 0] += 1e-12
        self._crowding[self._best[place] if index is None else index] += 1
        if index is not None:
            self._expected_same += self.belief[place, self._classes[place] == index].sum()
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
