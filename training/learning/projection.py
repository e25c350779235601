"""The projection, learned from pairs: it shrinks the directions in which one class varies."""

import numpy as np
from scipy import sparse

from training.constants import SHRINKAGE
from training.evidence import Pairs
from training.learning.arrays import gram, table

PRIOR_PAIRS = 100
MOST_PAIRS = 50_000


def learn_projection(
    points: np.ndarray, pairs: Pairs, trust: np.ndarray, rows: np.ndarray, belief: sparse.csr_array
) -> np.ndarray:
    """[P, P] (S + cI)^-1/2, for S the scatter of differences within "same" pairs.

    This is the closed-form metric of relevant component analysis. The answered `pairs` count by
    their `trust` [M]. The pairs that `belief` [R, K] implies among `rows` are never listed: their
    scatter is that about the class means.
    """
    same = np.flatnonzero(pairs.same)[-MOST_PAIRS:]
    gaps = points[pairs.images[same, 0]] - points[pairs.images[same, 1]]
    gaps *= np.sqrt(trust[same, None] / 2, dtype=np.float32)
    weight = belief.sum(axis=1)
    told = belief.tocoo()
    means = table(told.col, rows[told.row], told.data, (belief.shape[1], len(points))) @ points
    means /= np.sqrt(belief.sum(axis=0) + np.float32(1e-30))[:, None]
    scatter = gaps.T @ gaps + gram(points, rows, weight) - means.T @ means
    variances, axes = np.linalg.eigh(scatter)
    variances = variances.clip(0)
    count = trust[same].sum() + weight.sum()
    floor = (SHRINKAGE + PRIOR_PAIRS / (count + 1)) * variances.mean() + 1e-4
    return (axes * np.sqrt(floor / (variances + floor)) @ axes.T).astype(np.float32)
