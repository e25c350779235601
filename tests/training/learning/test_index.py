import numpy as np
import pytest

from tests.blobs import blobs, learn, rng, true_labels
from training.learning import Pool, index
from training.learning.arrays import unit
from training.learning.index import NeighbourIndex, index_for, nearest, nearest_others

POINTS = rng().standard_normal((600, 8), dtype=np.float32)


@pytest.fixture
def indexed(monkeypatch):
    monkeypatch.setattr(index, "MOST_EXACT", 10)


@pytest.mark.parametrize("most_exact", [10, 1000])
def test_the_neighbours_are_the_true_ones(monkeypatch, most_exact):
    monkeypatch.setattr(index, "MOST_EXACT", most_exact)
    rows, cosines = nearest_others(POINTS, 5)
    likeness = unit(POINTS) @ unit(POINTS).T
    assert np.mean(rows == np.argsort(-likeness, axis=1)[:, 1:6]) > 0.99
    assert np.allclose(cosines, np.take_along_axis(likeness, rows, axis=1), atol=1e-5)


def test_a_saved_index_finds_the_same_and_grows(indexed):
    first = index_for(POINTS[:500])
    again = NeighbourIndex.from_array(first.to_array())
    assert np.array_equal(again.search(POINTS, 4), first.search(POINTS, 4))
    again.add(POINTS[500:])
    assert (len(first), len(again)) == (500, 600)
    assert again.search(POINTS[599:], 1).tolist() == [[599]]


@pytest.mark.parametrize("queries", [1, 2])
def test_too_few_points_leave_gaps(queries):
    few = NeighbourIndex(8)
    few.add(POINTS[:2])
    for searcher in (few, None):
        rows, cosines = nearest(POINTS[:queries], POINTS[:2], 3, searcher, np.arange(queries))
        assert rows[0].tolist() == [1, -1, -1]
        assert cosines[0, 1:].tolist() == [-1, -1]


def test_extending_a_pool_leaves_the_old_one_as_it_was(indexed):
    features, truth = blobs(66, 3)
    pool = Pool.build(features[:60], rng())
    extended = pool.extended(features, rng())
    assert np.array_equal(truth[extended.neighbours[:, 0]], truth)
    assert extended.nearest(extended.points[65:], 1)[0] == 65
    assert pool.nearest(extended.points[60:], 3)[0].max() < 60


def test_the_plausible_classes_are_the_likeliest_ones():
    features, truth = blobs(40, 4)
    fit = learn(features, 4, true_labels(truth, range(4)))
    classes, chances = fit.plausible(2)
    assert np.array_equal(classes[:, 0], truth)
    assert np.array_equal(chances, -np.sort(-fit.belief, axis=1)[:, :2])
