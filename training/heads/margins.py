"""Cross-entropy and hinge heads, for sets of classes as well as single labels.

With scores s and the allowed set S, both minimise τ·(lse(a/τ) − lse over S of (a/τ)), where
a = s + margin outside S. With no margin and τ = 1 that is cross-entropy. With margin 1 it tends
to the hinge max(0, 1 + best score outside S − best score in S) as τ → 0; a small τ rounds the
corners so that L-BFGS applies. Each image counts as much as its answers are trusted.
"""

import numpy as np
from scipy.optimize import minimize

from training.heads.labels import NoisySets

HINGE_ROUNDING = 0.05
STEPS = 60


def cross_entropy(labels: NoisySets) -> np.ndarray:
    return _minimise(labels, margin=0, temperature=1, decay=0.02)


def hinge(labels: NoisySets) -> np.ndarray:
    return _minimise(labels, margin=1, temperature=HINGE_ROUNDING, decay=1.0)


def set_loss(
    scores: np.ndarray, allowed: np.ndarray, margin: float, temperature: float
) -> tuple[np.ndarray, np.ndarray]:
    """The loss [n] and its gradient [n, K] with respect to the scores."""
    scaled = (scores + np.float32(margin) * ~allowed) / temperature
    of_all, share_of_all = _log_sum_exp(scaled)
    of_allowed, share_of_allowed = _log_sum_exp(np.where(allowed, scaled, -np.inf))
    return temperature * (of_all - of_allowed), share_of_all - share_of_allowed


def _log_sum_exp(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top = values.max(axis=1, keepdims=True)
    # The floor keeps out subnormal numbers, which would slow the matrix products many times.
    powers = np.exp(np.maximum(values - top, -40))
    total = powers.sum(axis=1, keepdims=True)
    return (top + np.log(total))[:, 0], powers / total


def _minimise(labels: NoisySets, margin: float, temperature: float, decay: float) -> np.ndarray:
    shape = labels.features.shape[1], labels.allowed.shape[1]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = labels.features @ flat.reshape(shape).astype(np.float32)
        losses, slopes = set_loss(scores, labels.allowed, margin, temperature)
        gradient = labels.features.T @ (slopes * labels.trust[:, None])
        return labels.trust @ losses + decay * (flat @ flat) / 2, gradient.ravel() + decay * flat

    start = np.zeros(np.prod(shape))
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": STEPS})
    return found.x.reshape(shape)
