"""Losses that train a body on pairs.

All take `kernel` [P], the inner product of each pair's unit-length features, and `same` bool [P].
`beta` is the least value that the kernel can take: 0 after a ReLU and -1 for signed features.
Each returns the mean over the pairs (equation 30), and zero where the batch leaves it undefined.
"""

from collections.abc import Callable

import torch
from torch import Tensor

PairLoss = Callable[[Tensor, Tensor, float], Tensor]

LEAST_LENGTH = 1e-3  # Keeps gradients bounded where a norm is zero.


def distance(kernel: Tensor, same: Tensor, beta: float = 0.0) -> Tensor:
    """Equation 11: the distance within a "same" pair, and minus it within a "different" one."""
    # The norm has no gradient at zero; the floor makes it zero there.
    distances = (2 - 2 * kernel).clamp_min(LEAST_LENGTH**2).sqrt()
    return _mean(torch.where(same, distances, -distances))


def ncs(kernel: Tensor, same: Tensor, beta: float = 0.0) -> Tensor:
    """Equation 32: the negative cosine similarity between the kernel and its ideal."""
    ideal = _ideal(kernel, same, beta)
    return -(kernel * ideal).sum() / (kernel.norm() * ideal.norm()).clamp_min(LEAST_LENGTH)


def contrastive(kernel: Tensor, same: Tensor, beta: float = 0.0) -> Tensor:
    """Equation 33: minus the log of the share of exp(kernel) that "same" pairs hold."""
    if not same.any():
        return kernel.sum() * 0
    return kernel.logsumexp(0) - kernel[same].logsumexp(0)


def mse(kernel: Tensor, same: Tensor, beta: float = 0.0) -> Tensor:
    """Equation 34: the squared difference between the kernel and its ideal."""
    return _mean((kernel - _ideal(kernel, same, beta)).square())


def _ideal(kernel: Tensor, same: Tensor, beta: float) -> Tensor:
    """The paper's K*: 1 for "same" and beta for "different"."""
    return torch.where(same, 1.0, beta).to(kernel.dtype)


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)


PAIR_LOSSES: dict[str, PairLoss] = {
    "distance": distance,
    "ncs": ncs,
    "contrastive": contrastive,
    "mse": mse,
}
