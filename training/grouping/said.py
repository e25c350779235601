"""What people have said about the images, as log odds on links."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from training.constants import RULING_ERROR
from training.evidence import ErrorRates, Evidence, Pairs, Source
from training.grouping.constants import KEPT, LEAST_ERROR, RULED
from training.grouping.parts import Links
from training.learning.reliability import estimate_rates


@dataclass(frozen=True, eq=False)
class Said:
    """Arrays [N] use -1 for none."""

    pairs: Pairs
    sources: Sequence[Source]
    names: np.ndarray
    """Images with one name are in one group, and those with two never are."""
    bundles: np.ndarray
    """Images that a reviewer left together."""
    teaches: np.ndarray
    """Whether an image may shape the model. Answers about the others only place them."""
    passed: np.ndarray
    """[S, 2] pairs that somebody could not judge."""
    held_back: np.ndarray
    """[S, 2] pairs whose answers measure the groups."""
    elsewhere: int = 0
    """How many more pairs have been answered, about other images."""

    @classmethod
    def of(cls, pairs: Pairs, count: int) -> Self:
        none, sources = np.full(count, -1), Evidence([pairs]).all_sources()
        no_pairs = np.zeros((0, 2), np.int64)
        return cls(pairs, sources, none, none, np.ones(count, bool), no_pairs, no_pairs)

    def among(self, rows: np.ndarray) -> tuple[Self, np.ndarray]:
        """For just these images, and [M] which pairs are among them."""
        place = np.full(len(self.names), -1)
        place[rows] = np.arange(len(rows))
        inside = (place[self.pairs.images] >= 0).all(axis=1)
        pairs = self.pairs.take(inside)
        pairs = replace(pairs, images=place[pairs.images])
        per_image = self.names[rows], self.bundles[rows], self.teaches[rows]
        mute = (place[each] for each in (self.passed, self.held_back))
        passed, held_back = (each[(each >= 0).all(axis=1)] for each in mute)
        return type(self)(
            pairs, self.sources, *per_image, passed, held_back, len(self.pairs) - len(pairs)
        ), inside

    def rates(self, group: np.ndarray) -> ErrorRates:
        """Each source's error rates, from its answers that go against these groups."""
        one, other = group[self.pairs.images.T]
        judged = (one >= 0) & (other >= 0)
        against = ((one == other) != self.pairs.same)[judged]
        return estimate_rates(self.sources, [(self.pairs.take(judged), against.astype(float))])

    def answers(self, rates: ErrorRates) -> Links:
        """Row for row with the pairs."""
        floored = ErrorRates(*(rate.clip(LEAST_ERROR) for rate in vars(rates).values()))
        if_same, if_different = self.pairs.given_truth(floored)
        rulings = np.array([each.error_rate == RULING_ERROR for each in self.sources], bool)
        ruled = RULED * np.where(self.pairs.same, 1, -1)
        support = np.where(rulings[self.pairs.source], ruled, np.log(if_same / if_different))
        return Links(self.pairs.images[:, 0], self.pairs.images[:, 1], support)

    def ties(self) -> Links:
        """An image leaves its bundle once it is said to differ from another of it."""
        bundles, (first, second) = self.bundles.copy(), self.pairs.images[~self.pairs.same].T
        bundles[first[bundles[first] == bundles[second]]] = -1
        return Links.joined(Links.through(self.names, RULED), Links.through(bundles, KEPT))

    def objects_to(self, group: np.ndarray) -> np.ndarray:
        """[N] whether something that was said of an image goes against these groups."""
        first, second = self.pairs.images.T
        answers = Links(first, second, np.where(self.pairs.same, 1.0, -1.0))
        links = Links.joined(answers, self.ties())
        denied = links.take((group[links.first] == group[links.second]) != (links.support > 0))
        namesakes = Links.through(np.where(self.names < 0, -1, group), 0)
        mixed = namesakes.take(self.names[namesakes.first] != self.names[namesakes.second])
        return np.bincount(Links.joined(denied, mixed).ends(), minlength=len(group)) > 0

    def digest(self) -> np.ndarray:
        """[N] a number that changes with whatever is said of an image. 0 where nothing is."""
        said = np.repeat(np.where(self.pairs.same, 1, 1009), 2)
        digest = np.bincount(self.pairs.images.ravel(), said, len(self.names)).astype(np.int64)
        digest += 7919 * np.bincount(self.passed.ravel(), minlength=len(self.names))
        return digest + (self.names + 1) * 1_000_003 + (self.bundles + 1) * 998_244_353
