"""From backbone features to class probabilities and familiarity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from training.bundle.thresholds import Thresholds, choose_thresholds
from training.learning.arrays import softmax, unit
from training.learning.model import QuickModel

MAX_EXAMPLES = 2000


@dataclass(frozen=True, eq=False)
class Readout:
    model: QuickModel
    # The class of each of the model's outputs. Merged classes share a name; removed ones have None.
    outputs: tuple[str | None, ...]
    # float16 [m, D]: the directions of some training images from the mean.
    examples: np.ndarray
    thresholds: Thresholds = Thresholds()  # noqa: RUF009 (it is immutable)

    def __post_init__(self) -> None:
        if len(self.outputs) != self.model.class_count or not self.classes:
            raise ValueError("There must be one name for each output, and at least one class.")

    @classmethod
    def of(cls, model: QuickModel, outputs: Sequence[str | None], training: np.ndarray) -> Self:
        """`training` [n, D] are raw features of training images, in a random order."""
        examples = unit(training[:MAX_EXAMPLES].astype(np.float32) - model.mean)
        return cls(model, tuple(outputs), examples.astype(np.float16))

    @cached_property
    def classes(self) -> list[str]:
        return [name for name in dict.fromkeys(self.outputs) if name is not None]

    @cached_property
    def kept(self) -> np.ndarray:
        """The outputs [k] that still have a class."""
        return np.flatnonzero([name is not None for name in self.outputs])

    @cached_property
    def merger(self) -> np.ndarray:
        """[k, classes], which adds up the kept outputs of each class."""
        column = {name: index for index, name in enumerate(self.classes)}
        columns = [column[name] for name in self.outputs if name is not None]
        return np.eye(len(column), dtype=np.float32)[columns]

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """[n, classes], from raw features [n, D]."""
        weight, bias = self.model.weight[self.kept], self.model.bias[self.kept]
        return (softmax(self.model.project(features) @ weight.T + bias) @ self.merger).clip(0, 1)

    def familiarity(self, features: np.ndarray) -> np.ndarray:
        """[n] the cosine to the nearest example.

        It is taken before the projection, which learns to discard just what makes an image odd.
        """
        directions = unit(features.astype(np.float32) - self.model.mean)
        return (directions @ self.examples.astype(np.float32).T).max(axis=1, initial=-1)

    def calibrated(
        self, validation: np.ndarray, labels: Sequence[str | None], target_accuracy: float
    ) -> Self:
        """With thresholds from validation features [n, D] and the labels that some of them have."""
        probabilities = self.probabilities(validation)
        right = [
            np.nan if label is None else label == self.classes[best]
            for label, best in zip(labels, probabilities.argmax(axis=1), strict=True)
        ]
        scores = probabilities.max(axis=1), self.familiarity(validation)
        thresholds = choose_thresholds(*scores, np.array(right, float), target_accuracy)
        return replace(self, thresholds=thresholds)
