"""Checking a random sample of frozen labels: what the answers so far show.

Images and classes are any numbers. Everything follows from the answers, so nothing is stored
between rounds, and an undone answer simply drops out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from training.constants import USUAL_ERROR
from training.goal.bounds import Bound, risk_of
from training.planning.request import Rules

NO_CLASS = -1
FEWEST_DECOYS = 8
USUAL_DECOYS = 20  # as if so many had been answered at the usual error rate
CARELESS_COUNT, CARELESS_SHARE = 4, 0.25
REFERENCES_KEPT = 8


class Opinion(NamedTuple):
    """A person's word on an image: 1 or 0 beside a reference, or else a class. None is no word."""

    image: int
    reference: int | None
    said: int | None
    person: int | None = None


class Verdict(Enum):
    UNSEEN = auto()
    DOUBTED = auto()
    RIGHT = auto()
    WRONG = auto()


class Outcome(Enum):
    OPEN = auto()
    PASSED = auto()
    TOO_MANY_ERRORS = auto()
    CARELESS = auto()


@dataclass(frozen=True, eq=False)
class Frozen:
    """The labels under test: `classes` [N] of the sorted `images` [N].

    A negative image stands for an error of an earlier sample that is no longer among the labels.
    """

    images: np.ndarray
    classes: np.ndarray
    seed: int
    drawn_as: np.ndarray | None = None
    """[N] the classes before any merge or removal, which must not draw the sample anew."""
    _met: dict[int, int] = field(default_factory=dict, init=False)

    @cached_property
    def order(self) -> np.ndarray:
        """[N] rows, shuffled. A label keeps its place as others come and go, for top-ups."""
        keys = np.full(len(self.images), self.seed, np.uint64)
        classes = self.classes if self.drawn_as is None else self.drawn_as
        for part in (self.images, classes):  # SplitMix64's mixing step
            keys = keys + part.astype(np.uint64)
            for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
                keys = (keys ^ (keys >> np.uint64(shift))) * np.uint64(factor)
        return np.argsort(keys * (self.images >= 0))

    def holds(self, image: int) -> bool:
        row = np.searchsorted(self.images, image)
        return bool(row < len(self.images) and self.images[row] == image)

    def class_of(self, image: int) -> int:
        if image not in self._met:
            row = np.searchsorted(self.images, image)
            self._met[image] = int(self.classes[row]) if self.holds(image) else NO_CLASS
        return self._met[image]

    def in_order(self, count: int) -> Iterator[tuple[int, int]]:
        """The first images to check, with their classes."""
        for row in self.order[:count]:
            yield int(self.images[row]), int(self.classes[row])


@dataclass(frozen=True, eq=False)
class Check:
    """One attempt. A `last` one goes on however many errors it finds, correcting as it goes."""

    frozen: Frozen
    goal: float
    attempt: int
    rules: Rules
    opinions: Sequence[Opinion]
    """Oldest first."""
    vouched: Sequence[int]
    """Named images whose names something else bears out, best first."""
    gone: Collection[int] = field(default_factory=frozenset)
    """Of the frozen images: erased, excluded or marked unusable since."""
    last: bool = False

    @cached_property
    def _sorted_opinions(self) -> tuple[dict[int, list[Opinion]], list[Opinion]]:
        """By image, and then the decoys: those beside a reference of another class."""
        own, decoys, class_of = defaultdict(list), [], self.frozen.class_of
        for opinion in self.opinions:
            if opinion.reference is None:
                if self.frozen.holds(opinion.image):
                    own[opinion.image].append(opinion)
            elif NO_CLASS in (class_of(opinion.reference), class_of(opinion.image)):
                continue  # Nothing is known of this pair any more.
            elif class_of(opinion.reference) == class_of(opinion.image):
                own[opinion.image].append(opinion)
            elif opinion.said is not None:
                decoys.append(opinion)
        return dict(own), decoys

    def opinions_on(self, image: int) -> list[Opinion]:
        return self._sorted_opinions[0].get(image, [])

    @property
    def decoy_count(self) -> int:
        return len(self._sorted_opinions[1])

    @property
    def decoys_missed(self) -> int:
        return sum(opinion.said == 1 for opinion in self._sorted_opinions[1])

    @cached_property
    def references(self) -> dict[int, list[int]]:
        """By class. A name that the check itself bore out makes one too."""
        class_of, found = self.frozen.class_of, defaultdict[int, list[int]](list)
        borne_out = [
            opinion.image
            for opinion in self.opinions
            if opinion.reference is None and opinion.said == class_of(opinion.image)
        ]
        for image in dict.fromkeys([*self.vouched, *borne_out]):
            if image not in self.gone and (index := class_of(image)) != NO_CLASS:
                found[index].append(image)
        return {index: images[:REFERENCES_KEPT] for index, images in found.items()}

    def verdict(self, image: int, index: int) -> Verdict:
        """A label that nobody can confirm counts as wrong."""
        opinions = self.opinions_on(image)[:2]
        if image in self.gone:
            return Verdict.WRONG
        if any(opinion.said == (index if opinion.reference is None else 1) for opinion in opinions):
            return Verdict.RIGHT
        references = self.references.get(index, [])
        if not opinions and references == [image]:
            return Verdict.RIGHT
        can_ask = self.rules.allows("label") or set(references) - {image}
        if len(opinions) >= (1 if index == NO_CLASS else 2) or not can_ask:
            return Verdict.WRONG
        return Verdict.DOUBTED if opinions else Verdict.UNSEEN

    @cached_property
    def _verdicts(self) -> dict[int, Verdict]:
        class_of = self.frozen.class_of
        return {image: self.verdict(image, class_of(image)) for image in self._sorted_opinions[0]}

    @cached_property
    def corrections(self) -> dict[int, int]:
        """The class that the second opinion gave to each wrong label."""
        wrong = (image for image, verdict in self._verdicts.items() if verdict is Verdict.WRONG)
        said = (self.opinions_on(image)[:2][-1] for image in wrong if image not in self.gone)
        return {s.image: s.said for s in said if s.reference is None and s.said is not None}

    @cached_property
    def _front(self) -> tuple[int, list[int]]:
        """How many labels from the front of the order have a verdict, and the wrong ones."""
        wrong: list[int] = []
        for place, (image, index) in enumerate(self.frozen.in_order(len(self.frozen.images))):
            verdict = self.verdict(image, index)
            if verdict in (Verdict.UNSEEN, Verdict.DOUBTED):
                return place, wrong
            wrong += [image] * (verdict is Verdict.WRONG)
        return len(self.frozen.images), wrong

    @property
    def sample(self) -> int:
        return self._front[0]

    @property
    def errors(self) -> list[int]:
        return self._front[1]

    @property
    def corrected(self) -> int:
        return sum(image in self.corrections or image in self.gone for image in self.errors)

    @cached_property
    def bound(self) -> Bound:
        """An error slips through if either of two people takes it for right."""
        missed = self.decoys_missed + USUAL_DECOYS * USUAL_ERROR
        catch = (1 - missed / (self.decoy_count + USUAL_DECOYS)) ** 2
        count = len(self.frozen.images)
        return Bound(count, self.goal, risk_of(self.attempt), catch, len(self.gone))

    @cached_property
    def most_wrong(self) -> int:
        return self.bound.most_wrong(self.sample, len(self.errors), self.corrected)

    @property
    def accuracy_low(self) -> float:
        count = len(self.frozen.images) - len(self.gone)
        return max(count - self.most_wrong, 0) / max(count, 1)

    def sample_needed(self, rate: float = 0.0) -> int:
        """Errors that were found beyond the front count already."""
        if self.most_wrong <= self.bound.allowed:
            return self.sample
        found = max(len(self.errors), list(self._verdicts.values()).count(Verdict.WRONG))
        least = max(int(self.bound.sample_needed(found)), self.sample + 1)
        return max(
            least, round(self.bound.expected_sample(rate, self.sample, found)) if rate else 0
        )

    def outcome(self, has_decoys: bool) -> Outcome:
        missed = self.decoys_missed
        if missed >= CARELESS_COUNT and missed > CARELESS_SHARE * self.decoy_count:
            return Outcome.CARELESS
        if self.most_wrong <= self.bound.allowed:
            pending = Verdict.DOUBTED in self._verdicts.values()
            return Outcome.OPEN if pending or has_decoys * self.decoys_owed else Outcome.PASSED
        lost = len(self.errors) - self.corrected > self.bound.allowed
        hopeless = not self.last and self.bound.is_hopeless(self.sample, len(self.errors))
        complete = self.sample == len(self.frozen.images)
        return Outcome.TOO_MANY_ERRORS if lost or hopeless or complete else Outcome.OPEN

    @property
    def decoys_owed(self) -> int:
        """Even a short check must show that "same" was not said out of habit."""
        compared = any(opinion.reference is not None for opinion in self.opinions)
        return max(FEWEST_DECOYS - self.decoy_count, 0) if compared else 0

    @property
    def doubted(self) -> list[int]:
        return [image for image, verdict in self._verdicts.items() if verdict is Verdict.DOUBTED]
