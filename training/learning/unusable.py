"""Learning what an unusable image looks like."""

import numpy as np
from scipy.special import expit

from training.evidence import Evidence
from training.learning.appearance import linear_view
from training.learning.pool import Pool

LEAST_SCORE = 0.35
SOFTNESS = 0.05


def chance_unusable(pool: Pool, evidence: Evidence) -> np.ndarray:
    """[N] high where an image looks like the marked ones, and unlike the answered ones."""
    marked = np.unique(np.asarray(evidence.unusable, dtype=np.int64))
    usable = np.setdiff1d(evidence.mentioned(), marked)
    chance = np.zeros(len(pool), dtype=np.float32)
    if len(marked) > 1 and len(usable):
        rows = np.concatenate([usable, marked])
        targets = np.eye(2, dtype=np.float32)[np.isin(rows, marked).astype(int)]
        score = linear_view(pool.points, rows, targets)[:, 1]
        bar = np.quantile(score[usable], 0.99)
        # Marks that do not foretell one another are slips of the finger, and hide nothing else.
        if np.quantile(score[marked], 0.75) > max(bar, LEAST_SCORE / 2):
            chance = 0.99 * expit((score - max(bar, LEAST_SCORE)) / SOFTNESS).astype(np.float32)
            chance[usable] = 0
    chance[marked] = 1
    return chance
