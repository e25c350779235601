"""From the distribution Q* to a classification rule: equation 1 with Q* in place of P."""

import numpy as np
from sklearn.svm import LinearSVC

from training.grrm.problem import Space

TIE = 0.01


def most_probable(distribution: np.ndarray) -> np.ndarray:
    """The likeliest label (n,) at each point of Q (n, K).

    Maximum entropy leaves exact ties wherever the data says little. They go to the label that
    is commoner overall, not to the solver's rounding.
    """
    tied = distribution >= distribution.max(axis=1, keepdims=True) * (1 - TIE) - 1e-9
    return np.where(tied, distribution.sum(axis=0), -1).argmax(axis=1)


def weighted_svm(space: Space, distribution: np.ndarray, cost: float = 1.0) -> LinearSVC:
    """A linear SVM that takes each point once for each label, with the weight n·Q(x, y)."""
    count, class_count = space.shape
    svm = LinearSVC(C=cost, dual=False)
    return svm.fit(
        np.repeat(space.points, class_count, axis=0),
        np.tile(np.arange(class_count), count),
        sample_weight=count * distribution.ravel(),
    )
