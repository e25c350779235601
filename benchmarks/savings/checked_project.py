"""A simulated project with checks and second opinions, at the product's shares."""

from dataclasses import dataclass, field

import numpy as np

from training.evidence import Channel, Source
from training.planning import Question
from training.simulation.project import OWNER, SimulatedProject

CHECK_SHARE = 0.05
SECOND_OPINION_SHARE = 1 / 3  # of those, where there is ground truth to check against


@dataclass(eq=False)
class CheckedProject(SimulatedProject):
    """Both are paid for. A second opinion is evidence; a check only counts towards error rates."""

    has_truth: bool = True
    _history: list[tuple[int, Question]] = field(default_factory=list)

    def put_to(self, person: int, question: Question) -> None:
        super().put_to(person, question)
        self._history.append((person, question))
        if self.rng.random() < CHECK_SHARE / (1 - CHECK_SHARE):
            kind = "label" if self.rng.random() < self.rules.label_share else "pair"
            if self.has_truth and self.rng.random() >= SECOND_OPINION_SHARE:
                self._check(person, kind)
            else:
                self._second_opinion(person, kind)

    def _second_opinion(self, person: int, kind: str) -> None:
        theirs = [asked for who, asked in self._history if who != person and asked.kind == kind]
        if theirs:
            super().put_to(person, theirs[self.rng.integers(len(theirs))])

    def _check(self, person: int, kind: str) -> None:
        annotator = self.annotators[person]
        truth, image = annotator.truth, int(self.rng.integers(len(annotator.truth)))
        if kind == "label":
            channel, wrong = Channel.LABEL, annotator.label(image) != truth[image]
        else:
            same = bool(self.rng.integers(2))
            other = int(self.rng.choice(np.flatnonzero((truth == truth[image]) == same)))
            channel = Channel.SAME if same else Channel.DIFFERENT
            wrong = annotator.compare(image, (other,)) != [same]
        self.seconds += self.rules.price(kind)
        sources = [*self.sources, *[Source()] * (1 + len(self.annotators) - len(self.sources))]
        source = sources[OWNER + 1 + person]
        sources[OWNER + 1 + person] = Source(
            source.error_rate,
            _plus(source.checked, channel, 1),
            _plus(source.failed, channel, int(wrong)),
        )
        self.sources = sources


def _plus(counts: tuple[int, int, int], channel: Channel, amount: int) -> tuple[int, int, int]:
    same, different, label = (counts[each] + amount * (each == channel) for each in Channel)
    return same, different, label
