"""What an image's appearance says of its class, judged without that image's own answers.

A model that has trained on a wrong answer agrees with it, and so can neither doubt it nor be
calibrated on it. Both views here leave each image's own answers out.
"""

import numpy as np

from training.constants import DECAY, RIDGE
from training.learning.arrays import shares
from training.learning.pool import Pool

FOLDS = 4
SMOOTHING = 0.02
EXTRA_STEPS = 2


def linear_view(points: np.ndarray, rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """[N, K] ridge regression on weighted soft targets [E, K], exactly leave-one-out at `rows`."""
    mass = targets.sum(axis=1, keepdims=True)
    goal = shares(targets)
    seen = points[rows]
    inverse = np.linalg.inv((seen * mass).T @ seen + RIDGE * np.eye(seen.shape[1], dtype="f4"))
    scores = points @ (inverse @ (seen.T @ targets))
    leverage = np.einsum("ij,ij->i", seen @ inverse, seen)[:, None] * mass
    scores[rows] = (scores[rows] - leverage * goal) / (1 - leverage)
    return scores


def neighbour_view(
    pool: Pool, rows: np.ndarray, targets: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """[N, K] log shares of the targets spread over the neighbour graph, cross-fitted at `rows`."""
    # The sparser the answers, the further they have to travel.
    steps = int(np.clip(EXTRA_STEPS + np.log2(len(pool) / len(rows)), 3, 12))
    fold = rng.permutation(len(rows)) % FOLDS
    total = np.zeros((len(pool), targets.shape[1]), dtype=np.float32)
    held_out = np.zeros_like(targets)
    graph, place = pool.ordered_graph
    graph = graph * np.float32(DECAY)
    for index in range(FOLDS):
        inside = fold == index
        sources, sent = place[rows[inside]], targets[inside].astype(np.float32)
        # The first step leaves from few images, and a fold's last step is needed at few.
        reach = graph[sources].T @ sent
        reach[sources] += sent
        for _ in range(steps - 2):
            reach = graph @ reach
            reach[sources] += sent
        total += reach
        held_out[~inside] += graph[place[rows[~inside]]] @ reach
    total = (graph @ total)[place]
    typical = total.sum(axis=1).mean()
    total[rows] = held_out
    classes = targets.shape[1]
    return np.log(
        shares(total + np.float32(1e-3 * typical / classes + 1e-20)) + SMOOTHING / classes
    )
