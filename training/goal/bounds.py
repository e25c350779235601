"""How many labels can still be wrong, given a random sample of them.

The bound is the upper end of a prior-posterior-ratio confidence sequence for sampling without
replacement (Waudby-Smith and Ramdas, 2020). It holds at every sample size at once, so looking
early and often costs nothing.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from math import floor

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincc, gammaln, logsumexp

CONFIDENCE = 0.95
FIRST_SHARE = 0.8  # of the risk, for the first attempt
# The wrong labels to expect, as shares of those allowed. Any prior is valid; a good one is quick.
PRIOR = {0: 0.25, 1 / 8: 0.25, 1 / 4: 0.25, 1 / 2: 0.17, 3 / 4: 0.05, 1: 0.03}
# An attempt ends once the errors probably exceed this share of those allowed: more work is cheaper.
TOO_CLOSE, PROBABLY = 0.6, 0.9
FEWEST_TO_FAIL = 3
SIZES_TRIED, ERRORS_TRIED = 600, 40


def risk_of(attempt: int) -> float:
    """Attempts count from 1. Their risks add up to 1 - CONFIDENCE, however many there are."""
    share = FIRST_SHARE if attempt == 1 else (1 - FIRST_SHARE) / (attempt * (attempt - 1))
    return (1 - CONFIDENCE) * share


@dataclass(frozen=True)
class Bound:
    """For `count` labels, of which a check notices the share `catch` of the wrong ones."""

    count: int
    goal: float
    risk: float
    catch: float = 1.0
    taken_out: int = 0
    """Of the labels, since the sample was drawn. The goal is for the rest."""

    @property
    def allowed(self) -> int:
        """The most wrong labels that meet the goal."""
        return floor((self.count - self.taken_out) * (1 - self.goal) + 1e-6)

    def most_wrong(self, sample: int, errors: int, corrected: int = 0) -> int:
        """Of all the labels, once `corrected` of the sample's errors have been put right."""
        unrefuted = bisect_left(
            range(self.count + 1), True, key=lambda n: bool(self._refutes(n, sample, errors))
        )
        return min(max(floor(unrefuted / self.catch) - 1 - corrected, 0), self.count)

    def sample_needed(self, errors: ArrayLike) -> np.ndarray:
        """The smallest sample that meets the goal with so many errors, all of them corrected."""
        found = np.asarray(errors)[..., None]
        sizes = np.unique(np.geomspace(1, self.count, SIZES_TRIED).round())
        too_many = np.ceil((self.allowed + 2 + found) * self.catch) - 1
        enough = self._refutes(too_many, np.maximum(sizes, found), found)
        return np.where(enough, np.maximum(sizes, found), self.count).min(axis=-1).astype(int)

    @cached_property
    def _boundary(self) -> tuple[np.ndarray, np.ndarray]:
        errors = np.unique(np.geomspace(1, self.count + 1, ERRORS_TRIED).round()) - 1
        return errors, self.sample_needed(errors)

    def expected_sample(self, rate: float, sample: int = 0, errors: int = 0) -> float:
        """On average, if errors go on at `rate` after those of the sample so far."""
        found, sizes = self._boundary
        spare = found - errors - rate * (sizes - sample)
        reached = int(np.argmax(np.append(spare[:-1] >= 0, True)))
        around = slice(max(reached - 1, 0), reached + 1)
        return float(np.interp(0, spare[around], sizes[around]))

    def is_hopeless(self, sample: int, errors: int) -> bool:
        """Giving up can make no certificate false, so this rule only weighs costs."""
        chance = betaincc(errors + 0.5, sample - errors + 0.5, TOO_CLOSE * (1 - self.goal))
        return errors >= FEWEST_TO_FAIL and chance > PROBABLY

    def _refutes(self, wrong: ArrayLike, sample: ArrayLike, errors: ArrayLike) -> np.ndarray:
        """Whether the sample shows that fewer than so many noticeable errors exist."""
        wrong, sample, errors = np.broadcast_arrays(wrong, sample, errors)
        guesses = np.round(self.allowed * np.array(list(PRIOR)))
        each = self._log_chance(guesses, sample[..., None], errors[..., None])
        mixture = logsumexp(each + np.log(list(PRIOR.values())), axis=-1)
        likelier = mixture + np.log(self.risk) >= self._log_chance(wrong, sample, errors)
        return likelier & (wrong * sample > errors * self.count)

    def _log_chance(self, wrong: np.ndarray, sample: np.ndarray, errors: np.ndarray) -> np.ndarray:
        """Of drawing this very sequence, up to a term that `wrong` does not change."""
        return _log_falling(wrong, errors) + _log_falling(self.count - wrong, sample - errors)


def _log_falling(top: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """log of top! / (top - steps)!"""
    value = gammaln(np.maximum(top, 0) + 1) - gammaln(np.maximum(top - steps, 0) + 1)
    return np.where(top >= steps, value, -np.inf)
