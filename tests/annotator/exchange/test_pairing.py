from itertools import combinations

import numpy as np
import pytest

from annotator.exchange.pairing.exposure import measure_exposure
from annotator.exchange.pairing.sampling import disjoint, sample_disjoint_pairs, sample_pairs
from annotator.exchange.pairing.splits import assign_splits
from annotator.knowledge.consensus import Labels
from annotator.knowledge.groups import Groups, find_groups
from annotator.knowledge.pairs import PairSet

NONE = np.empty(0, np.int64)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def pair_set(*rows, confidence=0.9):
    first, second, same = np.array(rows, np.int64).reshape(-1, 3).T
    return PairSet.unasked(first, second, same == 1, np.broadcast_to(confidence, len(same)).copy())


def labels_of(*classes):
    return Labels(np.array(classes), np.ones(len(classes)), max(classes) + 1)


def as_dict(pairs):
    ends = np.sort([pairs.first, pairs.second], axis=0).T.tolist()
    return dict(zip(map(tuple, ends), pairs.same.tolist(), strict=True))


def inferred(pairs, labels, rng):
    return sample_pairs(find_groups(pairs, labels)[0], 1000, 0.5, pairs.keys(), rng)


def test_exactly_what_follows_is_inferred(rng):
    answered = pair_set((0, 1, 1), (1, 2, 1), (3, 4, 1), (2, 3, 0))
    pairs = inferred(answered, labels_of(-1, -1, -1, -1, 0, 1, -1), rng)
    apart = [(0, 3), (0, 4), (1, 3), (1, 4), (2, 4), (3, 5), (4, 5)]
    assert as_dict(pairs) == {(0, 2): True} | dict.fromkeys(apart, False)
    assert len(pairs) == 8
    assert pairs.confidence[pairs.same] == pytest.approx([0.81])


def test_conflicting_or_doubtful_answers_imply_nothing(rng):
    chain = [(0, 1, 1), (1, 2, 1), (2, 3, 1)]
    unnamed = labels_of(-1, -1, -1, -1)
    assert not len(inferred(pair_set(*chain, (0, 3, 0)), unnamed, rng))
    assert find_groups(pair_set(*chain, (0, 3, 0)), unnamed)[1] == 4
    assert as_dict(inferred(pair_set(*chain), labels_of(0, -1, -1, 1), rng)) == {(0, 3): False}
    assert not len(inferred(pair_set(*chain, confidence=[0.9, 0.5, 0.9]), unnamed, rng))


def test_sampling_can_reach_every_pair_once(rng):
    classes = rng.integers(4, size=20)
    pairs = sample_pairs(Groups.of_classes(classes), 999, 0.5, NONE, rng)
    assert len(pairs) == 190
    assert as_dict(pairs) == {
        (a, b): classes[a] == classes[b] for a, b in combinations(range(20), 2)
    }


def test_cap_and_balance_hold_among_billions_of_pairs(rng):
    classes = np.arange(200_000) % 2
    pairs = sample_pairs(Groups.of_classes(classes), 1000, 0.3, NONE, rng)
    assert (len(as_dict(pairs)), pairs.same.sum()) == (1000, 300)
    assert (pairs.same == (classes[pairs.first] == classes[pairs.second])).all()


@pytest.mark.parametrize("sizes", [(10, 10, 10), (27, 2, 1), (3, 3, 3, 21)])
def test_disjoint_pairs_can_use_every_image(sizes, rng):
    classes = np.repeat(np.arange(len(sizes)), sizes)
    pairs = sample_disjoint_pairs(classes, 15, 0.4, rng)
    assert (len(pairs), len(pairs.images())) == (15, 30)
    assert (pairs.same == (classes[pairs.first] == classes[pairs.second])).all()


def test_splits_keep_subjects_and_small_linked_sets_whole(rng):
    subjects = [f"patient {n // 4}" if n < 200 else "" for n in range(400)]
    pairs = pair_set(*((n, n + 1, 1) for n in range(200, 400, 2)))
    split = assign_splits(subjects, pairs, [80, 10, 10], rng)
    assert np.bincount(split) == pytest.approx([320, 40, 40], abs=4)
    assert (split[:200:4] == split[:200].reshape(-1, 4).T).all()
    assert (split[pairs.first] == split[pairs.second]).all()
    assert set(assign_splits(subjects, pairs, [1, 0, 1], rng)) == {0, 2}


def test_exposure_counts_groups_and_elimination():
    groups = [(0, 1, 1), (1, 2, 1), (2, 3, 1), (4, 5, 1), (5, 6, 1), (7, 8, 1)]
    found = measure_exposure(pair_set(*groups, (9, 0, 0), (9, 4, 0), (10, 0, 0)), 3)
    # Image 9 differs from two classes of three, and image 10 from only one.
    assert (found.images, found.from_one_image, found.from_one_per_class) == (11, 3, 7)
    assert "the full labelling without the names" in found.sentences()[-1]


def test_with_two_classes_different_gives_as_much_away(rng):
    chain = pair_set(*((n, n + 1, 0) for n in range(9)))
    assert measure_exposure(chain, 2).from_one_image == 9
    assert measure_exposure(chain, 5).from_one_image == 0
    assert measure_exposure(disjoint(chain, rng), 2).from_one_image == 1
    assert "only two, one image gives away up to 9" in measure_exposure(chain, 0).sentences()[1]
    assert measure_exposure(pair_set(), 0).from_one_per_class == 0
