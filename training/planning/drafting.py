"""Drafting one question at a time, for each of the reasons to ask one."""

from collections.abc import Callable
from functools import partial
from itertools import chain

import numpy as np

from training.learning import Fit
from training.planning.confirming import examples_to_confirm, suggestions
from training.planning.discovery import novel_images
from training.planning.history import History
from training.planning.merges import doubtful_splits
from training.planning.references import References
from training.planning.request import GRID_SIZE, Asked, Question, Rules
from training.planning.shortlist import Shortlist

RANDOM_TRIES = 50


class Drafter:
    """Each method gives its next question, or None when it has no more. No image is asked twice."""

    def __init__(
        self, fit: Fit, rules: Rules, asked: Asked, count: int, rng: np.random.Generator
    ) -> None:
        self._fit, self._rules, self._rng = fit, rules, rng
        self.history = history = History(fit, rules, asked)
        self._references = References(fit, history, rules.references, rng)
        picks = count * (GRID_SIZE if rules.allows("grid") else 1)
        self._shortlist = Shortlist(fit, history, self._references.classes(), picks, rng)
        self._novel = novel_images(fit, history, rules.references, rng)
        self._due, self._unconfirmed = map(iter, examples_to_confirm(fit, history, rules))
        self._splits = iter(doubtful_splits(fit, history))
        sizes = np.bincount(history.best, minlength=len(fit.known))[fit.class_count :]
        self._unnamed = iter(fit.anchors[np.argsort(-sizes[: len(fit.anchors)])].tolist())
        self._unmarked = np.flatnonzero(fit.unusable < 1)
        self._strangers: list[int] = []
        self._compares = bool(rules.comparisons)

    def most_valuable(self, may_label: bool) -> Question | None:
        """The question with the highest expected gain for each second."""
        shortlist, rules = self._shortlist, self._rules
        # For each kind: its best gain with where that lies, and how to draft the question there.
        offers: dict[str, tuple[Callable[[], tuple], Callable[..., Question | None]]] = {
            "pair": (shortlist.best_pair, self._pair),
            "grid": (partial(shortlist.best_grid, GRID_SIZE), self._grid),
            "label": (shortlist.best_label, self._uncertain_label),
        }
        kinds = rules.comparisons + ["label"] * may_label
        while kinds and self._fit.known.any():
            best = {kind: offers[kind][0]() for kind in kinds}
            kind = max(kinds, key=lambda kind: best[kind][0] / rules.price(kind))
            gain, *where = best[kind]
            if not gain:
                break
            if question := offers[kind][1](*where):
                return question
        return None

    def novel_label(self, reason: str) -> Question | None:
        """A label for an unnamed group, or else for an image unlike those placed so far."""
        for images in (self._unnamed, self._novel):
            for image in images:
                if self.history.free[image] and not self.history.named[image]:
                    return self._label(image, reason)
        return None

    def confirmation(self, even_if_not_due: bool = False) -> Question | None:
        """A label for a typical image of a class that rests on its name alone."""
        for image in chain(self._due, self._unconfirmed if even_if_not_due else ()):
            if self.history.free[image]:
                return self._label(image, "discovery")
        return None

    def novel_comparison(self) -> Question | None:
        """A novel image beside the likeliest class that it has not been compared with."""
        classes = self._references.classes()
        for image in self._novel if self._compares else ():
            if not self.history.free[image]:
                continue
            if not len(classes):
                if question := self._introduce(image):
                    return question
                continue
            tries = self.history.tries_of(image, len(self._fit.known))
            belief = self._fit.chances.of(image)[classes]
            for index in classes[np.argsort(-belief, kind="stable")].tolist():
                if (
                    not tries[index]
                    and (other := self._references.beside(image, index)) is not None
                ):
                    self._occupy(image)
                    return self._comparison(other, image, "explore")
        return None

    def merge(self) -> Question | None:
        """Members of two groups that may be one class."""
        for kept, unnamed in self._splits if self._compares else ():
            for image in self._references.in_order(unnamed):
                other = self._references.beside(image, kept)
                if other is not None and self.history.free[image]:
                    return self._comparison(other, image, "merge")
        return None

    def random_pair(self) -> Question | None:
        """A pair drawn uniformly from those not yet shown."""
        if not self._rules.allows("pair") or len(self._unmarked) < 2:
            return None
        for first, second in self._rng.choice(self._unmarked, (RANDOM_TRIES, 2)).tolist():
            if self.history.is_new(first, second):
                return self._comparison(first, second, "random")
        return None

    def _introduce(self, image: int) -> Question | None:
        """Before any class exists: an image beside one met earlier, or beside its own neighbour."""
        pool = self._fit.pool
        order = np.argsort(pool.points[self._strangers] @ -pool.points[image])
        met = [self._strangers[place] for place in order]
        near = [row for row in pool.neighbours[image].tolist() if self.history.usable[row]]
        self._strangers.append(image)
        others = near + met if len(met) % 3 == 1 else met + near
        fresh = [row for row in others if self.history.is_new(image, row)]
        fresh.sort(key=lambda row: self.history.one_subject(image, row))
        return self._comparison(fresh[0], image, "explore") if fresh else None

    def _uncertain_label(self, place: int) -> Question:
        self._shortlist.take(place)
        return self._label(int(self._shortlist.rows[place]), "uncertain")

    def _pair(self, place: int, index: int) -> Question | None:
        image = int(self._shortlist.rows[place])
        reference = self._references.beside(image, index)
        if reference is None:
            self._shortlist.rule_out(place, index)
            return None
        self._shortlist.take(place, index)
        self._occupy(image)
        again = self._shortlist.was_tried(place, index) or self.history.placed[image] >= 0
        return self._comparison(reference, image, "recheck" if again else "uncertain")

    def _grid(self, index: int) -> Question | None:
        shortlist, history = self._shortlist, self.history
        allowed = np.ones(len(shortlist.rows), dtype=bool)
        reference, candidates = None, list[int]()
        while len(candidates) < GRID_SIZE:
            gain, place = shortlist.best_for(index, allowed)
            if not gain:
                break
            image, allowed[place] = int(shortlist.rows[place]), False
            if reference is None:
                if (reference := self._references.beside(image, index)) is None:
                    shortlist.rule_out(place, index)
                    continue
            elif not history.is_new(image, reference) or history.one_subject(image, reference):
                continue
            shortlist.take(place, index)
            history.spend(image, reference)
            self._occupy(image)
            candidates.append(image)
        if reference is None:
            return None
        if len(candidates) == 1:
            return self._comparison(reference, candidates[0], "uncertain")
        return Question(
            "grid", (reference, *self._rng.permutation(candidates).tolist()), "uncertain"
        )

    def _comparison(self, reference: int, image: int, reason: str) -> Question:
        self.history.spend(reference, image)
        if not self._rules.allows("pair"):
            return Question("grid", (reference, image), reason)
        return Question("pair", tuple(self._rng.permutation([reference, image]).tolist()), reason)

    def _label(self, image: int, reason: str) -> Question:
        self._occupy(image)
        return Question("label", (image,), reason, suggestions(self._fit, image))

    def _occupy(self, image: int) -> None:
        self.history.free[image] = False
        self._shortlist.skip(image)
