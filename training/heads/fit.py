"""One way to fit any of the heads on frozen features."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from training.heads import margins, robust
from training.heads.labels import NoisySets

Head = Callable[[NoisySets], np.ndarray]
"""Gives coefficients [d, K], with scores = features @ coefficients."""

FITTERS: dict[str, Head] = {
    "cross_entropy": margins.cross_entropy,
    "hinge": margins.hinge,
    "grrm": robust.grrm,
}
MAX_IMAGES = 10_000
CONSTANT = 0.3  # The bias is this feature's weight, so it is held small like the others.
LEAST_HELD_OUT = 10


def fit_head(
    name: str, features: np.ndarray, log_likelihood: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The weight [K, d] and bias [K] of logits, from unit-length `features` [n, d].

    `log_likelihood` [n, K] is log P(what is known of image i | its class is k), up to a constant
    in each row: labels at their noise rates, class sets, and what the pairs imply, summed.
    """
    if name not in FITTERS:
        raise ValueError(f"Unknown head “{name}”. Choose from {', '.join(FITTERS)}.")
    if features.ndim != 2 or log_likelihood.ndim != 2 or len(features) != len(log_likelihood):
        raise ValueError("Give one row of features and one of log-likelihoods for each image.")
    coefficients = np.zeros((features.shape[1] + 1, log_likelihood.shape[1]), np.float32)
    if log_likelihood.size and (labels := NoisySets.of(features, log_likelihood)):
        coefficients[:] = _logit_coefficients(FITTERS[name], labels, rng)
    return np.ascontiguousarray(coefficients[:-1].T), coefficients[-1] * CONSTANT


def _logit_coefficients(head: Head, labels: NoisySets, rng: np.random.Generator) -> np.ndarray:
    # Taking turns by class, a cap on the time costs rare classes nothing.
    ranks = labels.ranks(rng)
    kept = np.argsort(ranks, kind="stable")[:MAX_IMAGES]
    features = np.pad(labels.features[kept], ((0, 0), (0, 1)), constant_values=CONSTANT)
    labels = replace(labels.take(kept), features=features)
    return head(labels) * _scale(head, labels, held_out=ranks[kept] % 4 == 2)


def _scale(head: Head, labels: NoisySets, held_out: np.ndarray) -> float:
    """The factor that turns scores into log-odds, chosen on images that a trial fit did not see.

    A hinge or GRRM score is a margin, and even cross-entropy is made timid by its weight decay.
    """
    if held_out.sum() < LEAST_HELD_OUT:
        return 1.0 if head is margins.cross_entropy else float(np.log(10 * labels.allowed.shape[1]))
    unseen = labels.take(held_out)
    scores = unseen.features @ head(labels.take(~held_out))

    def surprise(log_scale: float) -> float:
        # The small penalty keeps the factor finite when every held-out image is right.
        return log_scale**2 / 4 - unseen.log_likelihood(softmax(scores * np.exp(log_scale), axis=1))

    return float(np.exp(minimize_scalar(surprise, bounds=(-2, 4), method="bounded").x))
