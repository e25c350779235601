"""Learning what an unusable image looks like."""

import numpy as np

from training.evidence import Evidence
from training.learning.arrays import unit
from training.learning.neighbours import most_similar
from training.learning.pool import Pool

MOST_EXAMPLES = 1000
SHARPNESS = 0.05


def chance_unusable(pool: Pool, evidence: Evidence, rng: np.random.Generator) -> np.ndarray:
    """[N] high where an image is clearly nearer to marked images than to usable ones.

    It takes two marks alike to condemn a look, so that one slip of the finger hides nothing else.
    """
    marked = np.unique(np.asarray(evidence.unusable, dtype=np.int64))
    chance = np.zeros(len(pool), dtype=np.float32)
    usable = np.setdiff1d(evidence.mentioned(), marked)
    if len(marked) > 1 and len(usable):
        points = unit(pool.points)
        to_bad = _similarity(points, rng.permutation(marked)[:MOST_EXAMPLES], rank=2)
        to_good = _similarity(points, rng.permutation(usable)[:MOST_EXAMPLES], rank=1)
        margin = to_bad - np.maximum(to_good, 0.4) - 2 * SHARPNESS
        chance = (0.99 / (1 + np.exp(-margin / SHARPNESS))).astype(np.float32)
        chance[usable] = 0
    chance[marked] = 1
    return chance


def _similarity(points: np.ndarray, examples: np.ndarray, rank: int) -> np.ndarray:
    nearest = examples[most_similar(points, points[examples], rank)[:, -1]]
    return np.einsum("ij,ij->i", points, points[nearest])
