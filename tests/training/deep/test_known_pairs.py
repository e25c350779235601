from dataclasses import replace

import numpy as np
import pytest

from training.deep.known_pairs import KnownPairs
from training.evidence import Evidence, OneOf, Pairs
from training.learning import fit

FEATURES = np.repeat(np.eye(4), 3, axis=0) + np.random.default_rng(0).normal(0, 0.01, (12, 4))


def fitted(*answers, class_count=2, **more):
    rng = np.random.default_rng(0)
    return fit(FEATURES, Evidence(answers, **more), class_count, rng=rng, new_classes=True)


def pairs_in_batches(known):
    rng, found = np.random.default_rng(0), {True: set(), False: set()}
    for _ in range(30):
        batch = known.batch(32, rng)
        assert batch.same.any()
        ends = np.sort([batch.images[batch.first], batch.images[batch.second]], axis=0).T
        for (first, second), same in zip(ends.tolist(), batch.same, strict=True):
            if first != second:
                found[same].add((first, second))
    return found[True], found[False]


def test_batches_hold_the_inferred_pairs_and_no_unknown_ones():
    answers = Pairs.of(
        [(0, 1, True, 0), (1, 2, True, 0), (3, 4, True, 0), (6, 7, True, 0), (2, 3, False, 0)]
    )
    same, different = pairs_in_batches(KnownPairs.from_fit(fitted(answers, class_count=0)))
    assert same == {(0, 1), (1, 2), (0, 2), (3, 4), (6, 7)}
    assert different == {(first, second) for first in (0, 1, 2) for second in (3, 4)}
    among_individuals = KnownPairs.from_fit(fitted(answers, class_count=0), individuals=True)
    assert pairs_in_batches(among_individuals) == (
        same,
        different | {(first, second) for first in range(5) for second in (6, 7)},
    )


def test_labels_imply_pairs_but_not_for_an_unusable_image():
    labels = OneOf.of((image, [image // 3], 0) for image in range(5))
    same, different = pairs_in_batches(KnownPairs.from_fit(fitted(labels, unusable=[2])))
    assert same == {(0, 1), (3, 4)}
    assert different == {(0, 3), (0, 4), (1, 3), (1, 4)}


def test_a_doubted_answer_is_left_out():
    result = fitted(Pairs.of([(0, 3, False, 0), (6, 9, False, 0)]))
    known = KnownPairs.from_fit(replace(result, wrong=(np.array([0.9, 0.1]),)))
    assert known.different.tolist() == [[6, 9]]


def test_batches_hold_same_pairs_among_thousands_of_classes():
    known = KnownPairs(np.arange(100_000) // 2, 50_000, np.zeros((0, 2), int))
    batch = known.batch(128, np.random.default_rng(0))
    distinct = batch.images[batch.first] != batch.images[batch.second]
    assert (batch.same & distinct).sum() >= 32


@pytest.mark.parametrize(
    ("group", "different", "expected"),
    [
        ([0, 0, 1], [], True),
        ([5, 5, 6], [(0, 2)], True),
        ([5, 5, 6], [], False),
        ([0, 1, 6], [(0, 2)], False),
    ],
)
def test_it_takes_pairs_of_both_kinds_to_teach(group, different, expected):
    known = KnownPairs(np.array(group), 2, np.array(different, int).reshape(-1, 2))
    assert known.can_teach == expected
