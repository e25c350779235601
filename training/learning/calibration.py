"""Weights that turn scores into probabilities which fit the answers so far."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from training.learning.arrays import shares, softmax

MOST_ROWS = 3000
FIRMNESS = 10.0


def calibrate(
    views: np.ndarray, likelihood: np.ndarray, floor: np.ndarray, usual: np.ndarray
) -> np.ndarray:
    """[V] the weights w under which softmax(w . views) gives the answers most marginal likelihood.

    `views` [V, E, K] are held-out scores, `likelihood` [E, K] is P(an image's answers | class), and
    `floor` [E] is the likelihood that needs no explaining. Few answers leave w near `usual`.
    """
    step = -(-len(likelihood) // MOST_ROWS)
    views, likelihood, floor = views[:, ::step], likelihood[::step], floor[::step]

    def objective(change: np.ndarray) -> tuple[float, np.ndarray]:
        weights = (usual * np.exp(change)).astype(np.float32)
        chances = softmax(np.tensordot(weights, views, 1))
        joint = chances * likelihood
        explained = joint.sum(axis=1)
        pull = (chances - shares(joint)) * (explained / (explained + floor))[:, None]
        loss = FIRMNESS * change @ change / 2 - np.log(explained + floor).sum(dtype=float)
        return float(loss), FIRMNESS * change + weights * np.tensordot(views, pull, 2)

    start, bounds = np.zeros(len(usual)), [(-4, 2)] * len(usual)
    options = {"maxfun": 12, "ftol": 1e-4}
    change = minimize(objective, start, jac=True, bounds=bounds, options=options).x
    return (usual * np.exp(change)).astype(np.float32)


def matching_sharpness(logits: np.ndarray, calibrated: np.ndarray) -> float:
    """The factor that makes `logits` [n, K] as sure of their answers as `calibrated` [n, K] is."""
    wanted = calibrated[np.arange(len(logits)), logits.argmax(axis=1)].mean()
    low, high = 0.05, 20.0
    for _ in range(10):
        middle = (low * high) ** 0.5
        too_sure = softmax(logits * middle).max(axis=1).mean() > wanted
        low, high = (low, middle) if too_sure else (middle, high)
    return (low * high) ** 0.5


def calibrate_pairs(clues: np.ndarray, same: np.ndarray) -> tuple[float, ...]:
    """Logistic weights for `pair_clues` [M, 3]. With few answers, class agreement stands."""
    usual, firmness = np.array([1.0, 0.0, 0.0]), np.array([5.0, 0.1, 0.3])

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits, pull = clues @ weights, firmness * (weights - usual)
        loss = np.sum(np.logaddexp(0, logits) - same * logits) + pull @ (weights - usual) / 2
        return float(loss), clues.T @ (expit(logits) - same) + pull

    bounds = [(0, None), (0, None), (None, None)]
    return tuple(minimize(objective, usual, jac=True, bounds=bounds).x.tolist())
