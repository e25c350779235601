import numpy as np
import pytest

from benchmarks.grrm import protocol
from benchmarks.grrm.__main__ import seeds_of
from training.grrm.transformations import binary_noise


def test_table_3_avoids_the_splits_that_shaped_its_protocol_unless_asked():
    assert seeds_of("table-3", 20) == range(20, 40)
    assert seeds_of("table-3", 20, first=0) == seeds_of("figure-3a", 20) == range(20)


def test_a_constant_answer_has_a_balanced_accuracy_of_one_half():
    table = protocol.confusion(np.array([0, 0, 0, 1]), np.zeros(4, int))
    assert (protocol.accuracy(table), protocol.balanced_accuracy(table)) == (0.75, 0.5)


def test_noisy_labels_give_an_unbiased_estimate_of_the_confusion():
    rng, noise = np.random.default_rng(0), binary_noise(0.1, 0.3)
    y = rng.integers(2, size=40_000)
    predicted = y & (rng.random(len(y)) < 0.8)
    seen = protocol.confusion(protocol.corrupt(y, noise, rng), predicted)
    assert seen == pytest.approx(np.array([[0.48, 0.12], [0.12, 0.28]]), abs=0.01)
    expected = np.array([[0.5, 0], [0.1, 0.4]])
    assert protocol.without_noise(seen, noise) == pytest.approx(expected, abs=0.01)
