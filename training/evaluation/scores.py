"""Predictions scored against an audit: overall, for each class, and class against class."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from training.evaluation.intervals import Estimate, estimate_mean

NO_SUBJECT = -1


@dataclass(frozen=True)
class AuditSample:
    """A uniform sample of images: each one's class [N] and subject [N], as any integers."""

    actual: np.ndarray
    subjects: np.ndarray

    def __len__(self) -> int:
        return len(self.actual)

    def take(self, rows: np.ndarray) -> "AuditSample":
        return AuditSample(self.actual[rows], self.subjects[rows])

    @cached_property
    def clusters(self) -> np.ndarray:
        """Subjects numbered from 0. An image without one is a cluster by itself."""
        alone = -1 - np.arange(len(self))
        named = np.where(self.subjects == NO_SUBJECT, alone, self.subjects)
        return np.unique(named, return_inverse=True)[1]

    @cached_property
    def class_sizes(self) -> np.ndarray:
        """For each image [N], how many in the sample share its class."""
        _, classes, counts = np.unique(self.actual, return_inverse=True, return_counts=True)
        return counts[classes]

    def weights(self, balanced: bool) -> np.ndarray:
        """Each image's part [N] in the accuracy, or in the mean of the classes' recalls."""
        parts = 1 / self.class_sizes if balanced else np.ones(len(self))
        return parts / parts.sum()

    def estimate(self, right: np.ndarray, balanced: bool = False) -> Estimate:
        return estimate_mean(right, self.weights(balanced), self.clusters)

    def baseline(self, balanced: bool) -> float:
        """The score of always guessing the commonest class."""
        if balanced:
            return 1 / len(np.unique(self.actual))
        return float(self.class_sizes.max() / len(self))


@dataclass(frozen=True)
class Score:
    accuracy: Estimate
    balanced: Estimate
    count: int

    def measured(self, balanced: bool) -> Estimate:
        return self.balanced if balanced else self.accuracy


def score(sample: AuditSample, predicted: np.ndarray) -> Score:
    right = predicted == sample.actual
    return Score(sample.estimate(right), sample.estimate(right, balanced=True), len(sample))


@dataclass(frozen=True)
class ClassScore:
    """One class against the rest. A share is None where no image bears on it."""

    actual_count: int
    predicted_count: int
    right_count: int
    precision: Estimate | None
    recall: Estimate | None


def score_class(sample: AuditSample, predicted: np.ndarray, label: int) -> ClassScore:
    members, guesses = np.flatnonzero(sample.actual == label), np.flatnonzero(predicted == label)

    def share_right(rows: np.ndarray) -> Estimate | None:
        right = predicted[rows] == sample.actual[rows]
        return sample.take(rows).estimate(right) if len(rows) else None

    right_count = int(np.sum(predicted[members] == label))
    precision, recall = share_right(guesses), share_right(members)
    return ClassScore(len(members), len(guesses), right_count, precision, recall)


def confusion_counts(sample: AuditSample, predicted: np.ndarray) -> Counter[tuple[int, int]]:
    """Images by (actual, predicted) class. Sparse, as most pairs of 500 classes never occur."""
    return Counter(zip(sample.actual.tolist(), predicted.tolist(), strict=True))
