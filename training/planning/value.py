"""What an answer is expected to teach.

An answer moves the head in proportion to the change in belief that it causes, so its gain is the
expected squared change, times how much that image speaks for others.
"""

import numpy as np

from training.evidence import ErrorRates
from training.learning import Fit
from training.learning.reliability import USUAL_ERROR

TYPICAL = 0.5


def typical_rates(fit: Fit) -> ErrorRates:
    """The error rates [1] to expect of the next answer: the people's, by how much they answer."""
    sources = fit.evidence.all_sources()
    counts = np.zeros(len(sources))
    for answers in fit.evidence.answers:
        counts += np.bincount(answers.source, minlength=len(sources))
    counts *= [source.error_rate is None for source in sources]
    each = (fit.rates.same, fit.rates.different, fit.rates.label)
    means = [(counts @ rate + USUAL_ERROR) / (counts.sum() + 1) for rate in each]
    return ErrorRates(*(np.array([min(mean, 0.4)]) for mean in means))


def comparison_gain(belief: np.ndarray, rates: ErrorRates) -> np.ndarray:
    """[n, K] the expected squared change in belief [n, K] from a comparison with each class."""
    missed, invented = float(rates.same[0]), float(rates.different[0])
    says_same = belief * (1 - missed) + (1 - belief) * invented
    others = (np.einsum("ij,ij->i", belief, belief)[:, None] - belief**2).clip(0)
    change = belief**2 * ((1 - belief) ** 2 + others)
    return change * (1 - missed - invented) ** 2 / (says_same * (1 - says_same))


def label_gain(belief: np.ndarray, rates: ErrorRates) -> np.ndarray:
    """[n] the expected squared change in belief [n, K] from a full label."""
    error = float(rates.label[0])
    slip = error / max(belief.shape[1] - 1, 1)
    signal = 1 - error - slip
    others = (np.einsum("ij,ij->i", belief, belief)[:, None] - belief**2).clip(0)
    change = belief**2 * ((1 - belief) ** 2 + others)
    return np.sum(change * signal**2 / (belief * signal + slip), axis=1)


def influence(fit: Fit) -> np.ndarray:
    """[N] how much knowing an image's class says about the other images."""
    return fit.pool.typicality**TYPICAL
