"""What an answer is expected to teach.

An answer moves the head in proportion to the change in belief that it causes, so its gain is the
expected squared change, times how much that image speaks for others.
"""

import numpy as np

from training.constants import USUAL_ERROR
from training.evidence import ErrorRates
from training.learning import Fit
from training.learning.arrays import gram

PRIOR_PRECISION = 3.0
SAMPLE = 4000
TYPICAL = 0.15  # a slight preference for images in crowded regions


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
    return _pull(belief) * (1 - missed - invented) ** 2 / (says_same * (1 - says_same))


def label_gain(belief: np.ndarray, classes: int, rates: ErrorRates) -> np.ndarray:
    """[n] the expected squared change in belief [n, W] from a label, of so many `classes`."""
    error = float(rates.label[0])
    slip = error / max(classes - 1, 1)
    signal = 1 - error - slip
    return np.sum(_pull(belief) * signal**2 / (belief * signal + slip), axis=1)


def _pull(belief: np.ndarray) -> np.ndarray:
    """[n, K] p_k^2 |e_k - p|^2."""
    others = (np.einsum("ij,ij->i", belief, belief)[:, None] - belief**2).clip(0)
    return belief**2 * ((1 - belief) ** 2 + others)


def influence(
    fit: Fit, rows: np.ndarray, doubt: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """[R] how much an answer about each of `rows` says about the images in `doubt` [N].

    In a Bayesian linear model, it cuts image j's variance by cov(i, j)^2 / (1 + var(i)).
    """
    points = fit.pool.sketch
    seen = fit.evidence.mentioned()
    step = len(seen) // SAMPLE + 1
    precision = gram(points, seen[::step], np.full(len(seen[::step]), step))
    covariance = np.linalg.inv(precision + PRIOR_PRECISION * np.eye(points.shape[1], dtype="f4"))
    sample = rng.permutation(len(points))[:SAMPLE]
    moves = points[rows] @ covariance
    cut = np.einsum("ij,ij->i", moves @ gram(points, sample, doubt[sample]), moves).clip(0)
    cut /= 1 + np.einsum("ij,ij->i", moves, points[rows])
    return (cut / (cut.max(initial=0) + 1e-12) + 1e-4) * fit.pool.typicality[rows] ** TYPICAL
