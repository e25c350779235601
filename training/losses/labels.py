"""Losses that train a head on full labels: `scores` [B, C] and `labels` int [B] to a mean."""

from collections.abc import Callable

from torch import Tensor
from torch.nn import functional

LabelLoss = Callable[[Tensor, Tensor], Tensor]


def hinge(scores: Tensor, labels: Tensor) -> Tensor:
    """Equation 7 for each class against the rest (equation 29), summed over the classes."""
    signs = 2 * functional.one_hot(labels, scores.shape[1]) - 1
    return (1 - signs * scores).relu().sum(dim=1).mean()


def cross_entropy(scores: Tensor, labels: Tensor) -> Tensor:
    return functional.cross_entropy(scores, labels)


def unbounded_hinge(scores: Tensor, labels: Tensor) -> Tensor:
    """Equation 8, for two classes: -y·f, where f is class 1's score less class 0's.

    It has no minimum unless the weights are bounded, as they are in Theorem 5.
    """
    if scores.shape[1] != 2:
        raise ValueError(f"The unbounded hinge loss is for two classes, not {scores.shape[1]}.")
    return -((2 * labels - 1) * (scores[:, 1] - scores[:, 0])).mean()


LABEL_LOSSES: dict[str, LabelLoss] = {
    "hinge": hinge,
    "cross-entropy": cross_entropy,
    "unbounded-hinge": unbounded_hinge,
}
