"""The simulated annotator: the only part of a simulation that sees the training images' classes."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class SimulatedAnnotator:
    """Answers from true classes [N], or a real vote for each look, then errs at a set rate."""

    truth: np.ndarray
    class_count: int
    rng: np.random.Generator
    error_rate: float = 0.0
    votes: np.ndarray | None = None
    always_same: bool = False

    def examples(self) -> list[tuple[int, int]]:
        """One random image of each class, with its true class."""
        order = self.rng.permutation(len(self.truth))
        classes, first = np.unique(self.truth[order], return_index=True)
        return list(zip(order[first].tolist(), classes.tolist(), strict=True))

    def label(self, image: int) -> int:
        """A class; an error is any of the others."""
        seen = self._look(image)
        if self.class_count > 1 and self.rng.random() < self.error_rate:
            return (seen + int(self.rng.integers(1, self.class_count))) % self.class_count
        return seen

    def compare(self, reference: int, candidates: tuple[int, ...]) -> list[bool]:
        """Whether each candidate is of the reference's class; an error flips one answer."""
        seen = self._look(reference)
        return [
            self.always_same or (self._look(image) == seen) != (self.rng.random() < self.error_rate)
            for image in candidates
        ]

    def _look(self, image: int) -> int:
        if self.votes is None or not self.votes[image].any():
            return int(self.truth[image])
        return int(self.rng.choice(self.class_count, p=self.votes[image] / self.votes[image].sum()))
