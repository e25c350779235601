"""95% intervals for a share of right answers, where images of one subject may err together."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv, stdtrit

TAIL = 0.025
# How many subjects' worth of belief goes to "a subject's images are all right or all wrong".
CAUTIOUS_SUBJECTS = 2


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """Half the interval's width. Near 0 and 1 the interval is not centred on the value."""
        return (self.high - self.low) / 2


def estimate_mean(right: np.ndarray, weights: np.ndarray, clusters: np.ndarray) -> Estimate:
    """The weighted share of `right` [N], with weights [N] that sum to one, by cluster [N].

    This is Korn and Graubard's interval: Clopper-Pearson's at the number of independent images
    that would give the same variance. With equal weights and no shared cluster the two are equal.
    """
    share = round(float(weights[right].sum()), 12)
    return _clopper_pearson(share, _effective_count(right, share, weights, clusters))


def _clopper_pearson(share: float, count: float) -> Estimate:
    right, wrong = share * count, (1 - share) * count
    low = betaincinv(right, wrong + 1, TAIL) if share > 0 else 0
    high = betaincinv(right + 1, wrong, 1 - TAIL) if share < 1 else 1
    return Estimate(share, float(low), float(high))


def _effective_count(
    right: np.ndarray, share: float, weights: np.ndarray, clusters: np.ndarray
) -> float:
    # Variances are in units of share * (1 - share), so that each is one over a count.
    independent = float(np.sum(weights**2))
    cluster_weights = np.bincount(clusters, weights)
    cluster_count = np.count_nonzero(cluster_weights)
    residuals = np.bincount(clusters, weights * (right - share))
    observed = float(residuals @ residuals) / (share * (1 - share)) if 0 < share < 1 else 0
    if cluster_count == len(right):
        return 1 / max(independent, observed)
    if cluster_count == 1:
        return 1

    # A sample with few errors cannot show how they cluster, and then claims too much. So the
    # variance leans to the worst case until several subjects have shown the rarer outcome.
    worst = float(cluster_weights @ cluster_weights)
    witnesses = np.count_nonzero(np.bincount(clusters[right != (share > 0.5)]))
    caution = CAUTIOUS_SUBJECTS / (CAUTIOUS_SUBJECTS + witnesses)
    observed *= cluster_count / (cluster_count - 1)
    variance = caution * worst + (1 - caution) * max(independent, observed)
    small_sample = stdtrit(len(right) - 1, TAIL) / stdtrit(cluster_count - 1, TAIL)
    return max(1, float(small_sample) ** 2 / variance)
