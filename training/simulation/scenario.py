"""What a simulation is given, and what it measures."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from training.planning import USUAL_SECONDS, Rules

STRATEGIES = ("random-labels", "active-labels", "random-pairs", "pairs", "grids")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Raw backbone features [n, D], and true classes [n] numbered from 0."""

    train_x: np.ndarray
    train_y: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    votes: np.ndarray | None = None
    """[N, K] how many people chose each class for each training image."""
    hints: np.ndarray | None = None
    """[N, K] what the class names say of each training image, as for `Evidence`."""

    def __post_init__(self) -> None:
        if not len(self.train_x) == len(self.train_y) > 0 < len(self.test_x) == len(self.test_y):
            raise ValueError("Both parts need at least one image, and one class for each image.")

    @property
    def class_count(self) -> int:
        """The length of the class list."""
        return int(max(self.train_y.max(), self.test_y.max())) + 1


@dataclass(frozen=True)
class Scenario:
    """A strategy, the budgets at which to measure it, and what answers cost."""

    strategy: str
    seconds: Sequence[float]
    label_seconds: float = USUAL_SECONDS["label"]
    pair_seconds: float = USUAL_SECONDS["pair"]
    grid_seconds: float = USUAL_SECONDS["grid"]
    error_rate: float = 0.0
    cold: bool = False
    """Whether the first example of each class has to be found and paid for."""

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise ValueError(f"The strategy is one of {', '.join(STRATEGIES)}: {self.strategy}.")
        if not len(self.seconds) or not all(0 <= budget < np.inf for budget in self.seconds):
            raise ValueError("Give one or more budgets, as seconds that are not negative.")
        prices = (self.label_seconds, self.pair_seconds, self.grid_seconds)
        if not all(0.1 <= price < np.inf for price in prices):
            raise ValueError("A question takes at least 0.1 seconds.")
        if not 0 <= self.error_rate < 1:
            raise ValueError(f"An error rate is at least 0 and below 1, not {self.error_rate}.")

    def rules(self) -> Rules:
        """The project settings that make the planner follow this strategy."""
        seconds = {
            "pair": self.pair_seconds,
            "label": self.label_seconds,
            "grid": self.grid_seconds,
        }
        if self.strategy.endswith("-labels"):
            return Rules(("label",), seconds, label_share=1)
        if self.strategy == "random-pairs":
            return Rules(("pair",), seconds, label_share=0, random_share=1)
        grids = ("grid",) if self.strategy == "grids" else ()
        return Rules(("pair", "label", *grids), seconds)


@dataclass(frozen=True)
class Point:
    """Test accuracy after a budget of annotator time."""

    seconds: float
    accuracy: float
    balanced_accuracy: float
    answer_count: float
    classes_found: float
