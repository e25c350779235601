"""The default linear head."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from training.constants import PENALTY
from training.learning.arrays import softmax, unit

STEPS = 30
NUDGES = 5
CONSTANT = 0.5  # The bias is this feature's weight.


@dataclass(frozen=True, eq=False)
class Head:
    """The logits of a pool's points are unit(points @ metric) @ weight.T + bias."""

    metric: np.ndarray  # [P, P]
    weight: np.ndarray  # [K, P]
    bias: np.ndarray  # [K]
    give: np.ndarray
    """[P + 1, P + 1] directions in which the weights move equally easily. Empty if not fitted."""

    def project(self, points: np.ndarray) -> np.ndarray:
        return unit(points @ self.metric)


def fit_soft_head(
    points: np.ndarray, targets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[float]]:
    """Weight [K, P], bias [K], `Head.give` and each step's loss, for weighted soft targets [n, K].

    With posterior beliefs as targets this is the M step of EM on the marginal likelihood.
    """
    mass = targets.sum(axis=1, keepdims=True)
    penalty = PENALTY * np.sqrt(max(float(mass.sum()) / targets.shape[1], 1)).item()
    design = _design(points)
    # In the eigenbasis of a typical Hessian, L-BFGS needs a few tens of steps, not hundreds.
    curvatures, axes = np.linalg.eigh((design * mass).T @ design)
    scale = 1 / np.sqrt(curvatures.clip(0) * 0.3 / targets.shape[1] + penalty)
    give = axes * scale
    best, losses = _descend(design @ give, targets, (penalty * scale**2)[:, None], 0, STEPS)
    weight = give @ best
    return weight[:-1].T, CONSTANT * weight[-1], give, losses


def nudge_soft_head(
    points: np.ndarray, targets: np.ndarray, logits: np.ndarray, give: np.ndarray
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """The changes to a fitted head's weight and bias that a few more targets [n, K] call for.

    The earlier targets hold the weights back, through their Hessian (Laplace's approximation).
    """
    best, losses = _descend(_design(points) @ give, targets, 1, logits, NUDGES)
    change = give @ best
    return change[:-1].T, CONSTANT * change[-1], losses


def class_means(points: np.ndarray, targets: sparse.csr_array, metric: np.ndarray) -> np.ndarray:
    """[K, P] the direction of each class's mean, for weighted targets [N, K].

    The metric makes classes round, so the nearest mean is Fisher's linear discriminant. It takes
    the place of a fitted head where classes are so many that each has few examples.
    """
    return unit((targets.T @ points) @ metric)


def _design(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points, np.full(len(points), CONSTANT, dtype=np.float32)])


def _descend(
    design: np.ndarray,
    targets: np.ndarray,
    shrink: np.ndarray | float,
    offset: np.ndarray | float,
    steps: int,
) -> tuple[np.ndarray, list[float]]:
    mass = targets.sum(axis=1, keepdims=True)
    total, losses = float(mass.sum()) + 1e-6, list[float]()

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weight = flat.reshape(design.shape[1], -1).astype(np.float32)
        chances = softmax(design @ weight + offset)
        loss = float(np.sum(shrink * weight**2) / 2 - np.sum(targets * np.log(chances)))
        losses.append(min([loss / total, *losses[-1:]]))
        gradient = design.T @ (chances * mass - targets) + shrink * weight
        return loss, gradient.ravel().astype(np.float64)

    start = np.zeros(design.shape[1] * targets.shape[1])
    options = {"maxiter": steps, "maxfun": steps, "maxcor": 5, "ftol": 1e-4}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x
    return best.reshape(design.shape[1], -1).astype(np.float32), losses
