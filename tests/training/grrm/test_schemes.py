"""Each scheme recovers a known distribution, where the same samples taken at face value do not.

The samples have exactly the frequencies that the scheme implies, written out by hand, and there
are two feature values unless a test says otherwise.
"""

from itertools import product

import numpy as np
import pytest

from training.grrm import schemes
from training.grrm.problem import Space, indicators
from training.grrm.solver import solve
from training.grrm.transformations import Kernel, binary_noise

TWO = Space(np.array([[0], [1]]), 2, statistic=indicators)
TRUTH = np.array([[0.2, 0.3], [0.4, 0.1]])
SQUARE = Space(np.array(list(product((0, 1), repeat=2))), 2, np.full(4, 0.25), indicators)
MISREAD = Kernel([[0.5, 0.5], [0.0, 1.0]])


def samples(counts, points=TWO.points):
    """Rows and labels, with counts[i][j] samples of point i with label j."""
    cells = np.repeat(np.arange(np.size(counts)), np.ravel(counts))
    rows, labels = np.divmod(cells, len(counts[0]))
    return np.asarray(points)[rows], labels


def learnt(space, *sources):
    return solve(space, sources, 0.01, tolerance=1e-4).distribution


def assert_needs_transformation(truth, respected, ignored):
    assert respected == pytest.approx(truth, abs=0.003)
    assert np.abs(ignored - truth).max() > 0.03


def test_noisy_labels():
    x, y = samples([[30, 20], [40, 10]])
    source = schemes.noisy_labels(TWO, x, y, binary_noise(0.1, 0.4))
    assert_needs_transformation(
        TRUTH, learnt(TWO, source), learnt(TWO, schemes.standard(TWO, x, y))
    )


def test_multiple_labels():
    # Class 0 joins half of the sets of class 1. The sets are {0}, {1} and {0, 1}.
    x, sets = samples([[20, 15, 15], [40, 5, 5]])
    candidates = np.array([[1, 0], [0, 1], [1, 1]], bool)[sets]
    source = schemes.multiple_labels(TWO, x, candidates, [0.5, 0])
    rows, each_candidate = np.nonzero(candidates)
    ignored = schemes.standard(TWO, x[rows], each_candidate)
    assert_needs_transformation(TRUTH, learnt(TWO, source), learnt(TWO, ignored))


def test_weak_multi_labels():
    # The classes are the tag sets {}, {b}, {a} and {a, b}. Tag a goes missing half of the time.
    space = Space(TWO.points, 4, statistic=indicators)
    truth = np.array([[0, 0.1, 0, 0.4], [0.1, 0, 0.4, 0]])
    x, sets = samples([[0, 3, 0, 2], [3, 0, 2, 0]])
    tags = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], bool)[sets]
    source = schemes.weak_multi_labels(space, x, tags, [0.5, 0])
    ignored = schemes.standard(space, x, sets)
    assert_needs_transformation(truth, learnt(space, source), learnt(space, ignored))


def test_privileged_information():
    # The first column exists only in training, and gives the label away.
    x, y = samples([[2, 0], [4, 0], [0, 3], [0, 1]], SQUARE.points)
    source = schemes.privileged_information(TWO, x, y, test_columns=[1])
    ignored = schemes.standard(TWO, x[:, :1], y)
    assert_needs_transformation(TRUTH, learnt(TWO, source), learnt(TWO, ignored))


def test_features_corrupted_at_test():
    x, y = samples([[2, 3], [4, 1]])
    source = schemes.features_corrupted_at_test(TWO, x, y, MISREAD)
    at_test = np.array([[0.1, 0.15], [0.5, 0.25]])
    ignored = schemes.standard(TWO, x, y)
    assert_needs_transformation(at_test, learnt(TWO, source), learnt(TWO, ignored))


def test_features_corrupted_in_training():
    x, y = samples([[2, 3], [10, 5]])
    source = schemes.features_corrupted_in_training(TWO, x, y, MISREAD)
    assert_needs_transformation(
        TRUTH, learnt(TWO, source), learnt(TWO, schemes.standard(TWO, x, y))
    )


def test_noisy_labels_combine_with_corrupted_test_features():
    x, y = samples([[30, 20], [40, 10]])
    features_only = schemes.features_corrupted_at_test(TWO, x, y, MISREAD)
    both = schemes.with_label_noise(features_only, binary_noise(0.1, 0.4))
    at_test = np.array([[0.1, 0.15], [0.5, 0.25]])
    assert_needs_transformation(at_test, learnt(TWO, both), learnt(TWO, features_only))


def test_domain_adaptation():
    # The label is the first feature. The other domain's second feature is always the label too.
    x, y = samples([[1, 0], [0, 0], [0, 0], [0, 1]], SQUARE.points)
    truth = np.array([[0.25, 0], [0.25, 0], [0, 0.25], [0, 0.25]])
    source = schemes.other_domain(SQUARE, x, y, lambda rows: rows[:, :1])
    ignored = schemes.standard(SQUARE, x, y)
    assert_needs_transformation(truth, learnt(SQUARE, source), learnt(SQUARE, ignored))


BOTH_ON = np.array([[0.25, 0], [0.25, 0], [0.25, 0], [0, 0.25]])


def test_domain_adaptation_from_several_sources():
    # Each domain shares one feature with the test domain, and only both together tell the rule.
    first, y = samples([[2, 0], [1, 1]], [[0, 0], [1, 0]])
    second = 10 * first
    sources = [
        schemes.other_domain(SQUARE, first, y, lambda rows: rows[:, :1]),
        schemes.other_domain(SQUARE, second, y, lambda x: x[:, 1:], lambda x: x[:, :1] // 10),
    ]
    ignored = [schemes.standard(SQUARE, x, y) for x in (first, second // 10)]
    assert_needs_transformation(BOTH_ON, learnt(SQUARE, *sources), learnt(SQUARE, *ignored))
    assert np.abs(learnt(SQUARE, sources[0]) - BOTH_ON).max() > 0.1


def test_missing_features():
    first, y = samples([[2, 0], [1, 1]], [[0, np.nan], [1, np.nan]])
    second = first[:, ::-1]
    sources = [
        schemes.missing_features(SQUARE, first, y, [1]),
        schemes.missing_features(SQUARE, second, y, [0]),
    ]
    ignored = [schemes.standard(SQUARE, np.nan_to_num(x), y) for x in (first, second)]
    assert_needs_transformation(BOTH_ON, learnt(SQUARE, *sources), learnt(SQUARE, *ignored))


def test_semi_supervision():
    # Two labels tell the classes apart, and the unlabelled samples say how common each is.
    labelled = schemes.standard(TWO, *samples([[1, 0], [0, 1]]))
    x, zeros = samples([[80], [20]])
    with_unlabelled = learnt(TWO, labelled, schemes.unlabelled(TWO, x))
    assert with_unlabelled.argmax(axis=1).tolist() == [0, 1]
    assert with_unlabelled.sum(axis=1) == pytest.approx([0.8, 0.2], abs=0.003)
    assert learnt(TWO, labelled).sum(axis=1) == pytest.approx([0.5, 0.5], abs=0.01)
    assert learnt(TWO, labelled, schemes.standard(TWO, x, zeros)).argmax(axis=1).tolist() == [0, 0]


def test_variable_quality():
    careful, careless = samples([[23, 27], [41, 9]]), samples([[60, 40], [80, 20]])
    slight, heavy = binary_noise(0, 0.1), binary_noise(0.1, 0.4)

    def with_rates(first, second):
        sources = (
            schemes.noisy_labels(TWO, *careful, first),
            schemes.noisy_labels(TWO, *careless, second),
        )
        return learnt(TWO, *sources)

    assert_needs_transformation(TRUTH, with_rates(slight, heavy), with_rates(slight, slight))


def test_sets_too_large_to_list_are_refused():
    with pytest.raises(ValueError, match="at most 16"):
        schemes.set_codes(np.ones((1, 17), bool))
