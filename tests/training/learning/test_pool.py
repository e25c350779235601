import numpy as np
import pytest

from tests.blobs import blobs, rng
from training.learning import Pool
from training.learning.appearance import RIDGE, linear_view


def test_an_extended_pool_keeps_its_rows_and_links_the_new_ones():
    features, truth = blobs(66, 3)
    pool = Pool.build(features[:60], rng())
    extended = pool.extended(features, rng())
    assert np.array_equal(extended.points[:60], pool.points)
    assert np.array_equal(truth[extended.neighbours[60:, 0]], truth[60:])


@pytest.mark.parametrize("features", [np.zeros((0, 3)), np.zeros(3), np.full((2, 2), np.nan)])
def test_bad_features_are_refused(features):
    with pytest.raises(ValueError, match="features"):
        Pool.build(features, rng())


def test_the_linear_view_of_an_answered_image_is_a_fit_without_it():
    points, targets = rng().normal(size=(9, 4)), rng().dirichlet(np.ones(3), 6)
    others = points[1:6]
    weight = np.linalg.solve(others.T @ others + RIDGE * np.eye(4), others.T @ targets[1:])
    assert np.allclose(linear_view(points, np.arange(6), targets)[0], points[0] @ weight)
