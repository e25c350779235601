import numpy as np
import pytest

from training.learning import Pool
from training.learning.appearance import DECAY, FOLDS, SMOOTHING, neighbour_view


@pytest.mark.parametrize(("answered", "steps"), [(3, 10), (200, 4), (900, 3)])
def test_the_neighbour_view_is_a_plain_walk_that_leaves_each_fold_out(answered, steps):
    rng = np.random.default_rng(0)
    pool = Pool.build(rng.normal(size=(900, 6)), rng)
    rows = np.sort(rng.permutation(900)[:answered])
    targets = rng.dirichlet(np.ones(3), answered).astype(np.float32)

    fold = np.random.default_rng(1).permutation(answered) % FOLDS
    step = DECAY * pool.graph.toarray().astype(float)
    walk = sum(np.linalg.matrix_power(step, length) for length in range(1, steps + 1))
    reach = walk[:, rows] @ targets
    floor = 1e-3 * reach.mean()
    reach[rows] = (walk[rows][:, rows] * (fold[:, None] != fold)) @ targets
    shares = (reach + floor) / (reach + floor).sum(axis=1, keepdims=True)

    view = neighbour_view(pool, rows, targets, np.random.default_rng(1))
    assert view == pytest.approx(np.log(shares + SMOOTHING / 3), abs=1e-4)
