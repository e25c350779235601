"""Where a learning curve is heading.

With effort t as a multiple of today's, the error is taken to be

    error(t) = error(1) * (floor + (1 - floor) * ((t + start) / (1 + start)) ** -rate)

a power law that levels off. `start` is what the model knew before any effort. A short, noisy
curve fits many such laws, so all on a grid are kept, each weighed by how well it fits.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from training.evaluation.scores import AuditSample

MIN_LABELS = 30
MIN_POINTS = 4
# The curve must span this ratio of efforts, and only its last `WINDOW` is fitted.
MIN_SPAN = 4
WINDOW = 16
POINTS_PER_DOUBLING = 2
# No effort is forecast beyond this multiple of today's.
HORIZON = 20
RANGE = (0.1, 0.5, 0.9)
# How far a real model strays from any smooth law, as a share of its error.
ROUGHNESS = 0.04
# The future bends away from the past: its rate differs by about this much, in the logarithm.
BEND = 0.5
TAIL_DEGREES = 8
PLATEAU_GAIN = 0.01

FLOORS = np.linspace(0.025, 0.975, 20)
RATES = np.geomspace(0.15, 1.2, 10)
STARTS = np.array([0, 0.03, 0.15])
# Equally likely standard errors of the audit.
LEVELS = ndtri((np.arange(21) + 0.5) / 21)
# The same again, in an order unrelated to the first.
BENDS = LEVELS[(8 * np.arange(21) + 14) % 21]


@dataclass(frozen=True)
class Range:
    """The 10th, 50th and 90th percentiles."""

    low: float
    middle: float
    high: float


@dataclass(frozen=True)
class Forecast:
    """Laws [L] that the curve may be following, each with its relative chance."""

    effort: float
    error: np.ndarray
    floor: np.ndarray
    rate: np.ndarray
    start: np.ndarray
    chance: np.ndarray

    def accuracy_at(self, effort: float) -> Range:
        return self._range(1 - self._error_at(effort))

    def effort_to_reach(self, target: float) -> Range:
        """The further effort needed. Infinite where the target lies beyond the horizon."""
        left = ((1 - target) / self.error - self.floor) / (1 - self.floor)
        multiple = np.maximum(left, 1e-9) ** (-1 / self.rate) * (1 + self.start) - self.start
        further = np.maximum(multiple - 1, 0) * self.effort
        return self._range(np.where(multiple > HORIZON, np.inf, further))

    @property
    def gain_from_doubling(self) -> Range:
        return self._range(self.error - self._error_at(2 * self.effort))

    @property
    def plateau(self) -> bool:
        """As much effort again would probably add under a point, and hardly more than two."""
        gain = self.gain_from_doubling
        return gain.middle < PLATEAU_GAIN and gain.high < 2 * PLATEAU_GAIN

    def _error_at(self, effort: float) -> np.ndarray:
        return self.error * _shape(effort / self.effort, self.floor, self.rate, self.start)

    def _range(self, values: np.ndarray) -> Range:
        order = np.argsort(values)
        below = np.cumsum(self.chance[order])
        return Range(*values[order[np.searchsorted(below / below[-1], RANGE)]].tolist())


def fit_forecast(
    efforts: np.ndarray, right: np.ndarray, sample: AuditSample, balanced: bool = False
) -> Forecast | None:
    """Fit models trained after rising `efforts` [V], given which images each got `right` [V, N].

    None when there is too little to go on.
    """
    rows = spread_rows(efforts)
    if len(sample) < MIN_LABELS or len(rows) < MIN_POINTS:
        return None
    times = efforts[rows] / efforts[-1]
    if times[0] > 1 / MIN_SPAN:
        return None
    errors = ~right[rows] @ sample.weights(balanced)
    floor, rate, start = (axis.reshape(-1, 1) for axis in np.meshgrid(FLOORS, RATES, STARTS))
    shapes = _shape(times, floor, rate, start)
    # Today's error comes from the last few models, and the law only from how errors changed.
    # Fitting both at once lets correlated noise carry the level away from every point measured.
    recency = times**4
    level = (errors @ recency / (shapes @ recency))[:, None]
    changes = np.diff(errors - level * shapes)
    precision = np.linalg.inv(_covariance_of_changes(right[rows], times, sample, balanced))
    misfit = np.sum(changes @ precision * changes, axis=1, keepdims=True)
    # Student's tails: a curve that fits no law well widens the range instead of picking one law.
    chance = (1 + misfit / TAIL_DEGREES) ** (-(TAIL_DEGREES + len(rows) - 1) / 2)
    error = level + LEVELS * sample.estimate(right[-1], balanced).margin / 2
    future_rate = rate * np.exp(BEND * BENDS)
    laws = np.broadcast_arrays(error.clip(1e-4, 1), floor, future_rate, start, chance)
    return Forecast(float(efforts[-1]), *(each.ravel() for each in laws))


def _shape(
    time: float | np.ndarray, floor: np.ndarray, rate: np.ndarray, start: np.ndarray
) -> np.ndarray:
    return floor + (1 - floor) * ((time + start) / (1 + start)) ** -rate


def spread_rows(efforts: np.ndarray) -> np.ndarray:
    """The newest model in each step of log effort: neighbours would only repeat its news."""
    if not len(efforts) or efforts[-1] <= 0:
        return np.empty(0, int)
    recent = np.flatnonzero(efforts >= efforts[-1] / WINDOW)
    steps = np.round(POINTS_PER_DOUBLING * np.log2(efforts[recent] / efforts[-1]))
    return recent[np.append(steps[1:] != steps[:-1], True)]


def _covariance_of_changes(
    right: np.ndarray, times: np.ndarray, sample: AuditSample, balanced: bool
) -> np.ndarray:
    """The models share their audit images, so their differences are surer than their levels."""
    weights = sample.weights(balanced)
    errors = ~right @ weights
    residuals = np.stack(
        [np.bincount(sample.clusters, row) for row in (~right - errors[:, None]) * weights]
    )
    # Older models say less about the future. One image's doubt keeps a flawless audit modest.
    strays = ROUGHNESS * errors / np.sqrt(times)
    own = np.diag(strays**2 + float(weights @ weights) ** 2 / 2)
    differences = np.diff(np.eye(len(errors)), axis=0)
    return differences @ (residuals @ residuals.T + own) @ differences.T
