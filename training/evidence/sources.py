"""Who gave an answer, and how often they err."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np


class Channel(IntEnum):
    """What the true answer was. A source has one error rate for each."""

    SAME = 0
    DIFFERENT = 1
    LABEL = 2


@dataclass(frozen=True)
class Source:
    """A person or an import.

    A stated `error_rate` is taken as given; otherwise the rates are estimated. `checked` and
    `failed` count checks against ground truth, in the order of `Channel`.
    """

    error_rate: float | None = None
    checked: tuple[int, int, int] = (0, 0, 0)
    failed: tuple[int, int, int] = (0, 0, 0)

    def __post_init__(self) -> None:
        if self.error_rate is not None and not 0 <= self.error_rate < 1:
            raise ValueError(f"An error rate is at least 0 and below 1, not {self.error_rate}.")
        if any(not 0 <= bad <= total for bad, total in zip(self.failed, self.checked, strict=True)):
            raise ValueError("A source cannot fail more checks than it was given.")


@dataclass(frozen=True)
class ErrorRates:
    """Each source's transformation from the true answer to the given one, as arrays [S]."""

    same: np.ndarray
    """The chance of saying "different" about two images of one class."""
    different: np.ndarray
    """The chance of saying "same" about images of two classes."""
    label: np.ndarray
    """The chance that an answer about classes rules out the true one."""

    def first(self, count: int) -> "ErrorRates":
        """The rates of the first `count` sources."""
        return ErrorRates(self.same[:count], self.different[:count], self.label[:count])
