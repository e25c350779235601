"""The default linear head."""

import numpy as np
from scipy.optimize import minimize

from training.constants import PENALTY
from training.learning.arrays import softmax

STEPS = 30


def fit_soft_head(
    points: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Weight [K, P], bias [K] and the loss at each step, for weighted soft targets [n, K].

    With posterior beliefs as targets this is the M step of EM on the marginal likelihood.
    """
    mass = targets.sum(axis=1, keepdims=True)
    total = float(mass.sum()) + 1e-6
    penalty = PENALTY * np.sqrt(max(total / targets.shape[1], 1)).item()
    design = np.column_stack([points, np.full(len(points), 0.5, dtype=np.float32)])
    # In the eigenbasis of a typical Hessian, L-BFGS needs a few tens of steps, not hundreds.
    curvatures, axes = np.linalg.eigh((design * mass).T @ design)
    scale = 1 / np.sqrt(curvatures.clip(0) * 0.3 / targets.shape[1] + penalty)
    design = design @ (axes * scale)
    shrink = (penalty * scale**2)[:, None]
    losses: list[float] = []

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weight = flat.reshape(len(scale), -1).astype(np.float32)
        chances = softmax(design @ weight)
        loss = float(np.sum(shrink * weight**2) / 2 - np.sum(targets * np.log(chances)))
        losses.append(min([loss / total, *losses[-1:]]))
        gradient = design.T @ (chances * mass - targets) + shrink * weight
        return loss, gradient.ravel().astype(np.float64)

    start = np.zeros(len(scale) * targets.shape[1])
    options = {"maxiter": STEPS, "maxfun": STEPS, "maxcor": 5, "ftol": 1e-4}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    weight = ((axes * scale) @ best.reshape(len(scale), -1)).astype(np.float32)
    return weight[:-1].T, 0.5 * weight[-1], losses
