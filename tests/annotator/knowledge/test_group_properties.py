from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.knowledge.consensus import Labels
from annotator.knowledge.groups import find_groups
from annotator.knowledge.pairs import PairSet

IMAGES, CLASSES = 8, 3
ALL_PAIRS = list(combinations(range(IMAGES), 2))
seeded = settings(max_examples=100, derandomize=True, database=None, deadline=None)
image, image_class = st.integers(0, IMAGES - 1), st.integers(0, CLASSES - 1)


def groups_from(pairs, labels):
    first, second = np.array(list(pairs), np.int64).reshape(-1, 2).T
    same = np.array(list(pairs.values()), bool)
    named = np.array([labels.get(each, -1) for each in range(IMAGES)])
    answers = PairSet.unasked(first, second, same, np.full(len(same), 0.95))
    return find_groups(answers, Labels(named, np.full(IMAGES, 0.95), CLASSES))


def linked_slowly(pairs, labels):
    """Which images a chain of "same" answers and equal labels joins."""
    linked = np.eye(IMAGES, dtype=bool)
    for a, b in ALL_PAIRS:
        linked[a, b] = linked[b, a] = pairs.get((a, b)) or labels.get(a, -1) == labels.get(b, -2)
    return np.linalg.matrix_power(linked, IMAGES)


@seeded
@given(
    st.lists(image_class, min_size=IMAGES, max_size=IMAGES),
    st.lists(st.sampled_from(ALL_PAIRS), unique=True),
    st.sets(image),
)
def test_true_answers_give_just_the_groups_that_follow_from_them(truth, asked, named):
    pairs = {(a, b): truth[a] == truth[b] for a, b in asked}
    labels = {each: truth[each] for each in named}
    groups, in_conflict = groups_from(pairs, labels)
    assert in_conflict == 0
    assert ((groups.of[:, None] == groups.of) == linked_slowly(pairs, labels)).all()
    assert all(group == truth[each] for each, group in enumerate(groups.of) if group < CLASSES)
    truth_of = dict(zip(groups.of, truth, strict=True))
    assert all(truth_of[a] != truth_of[b] for a, b in groups.apart)


@seeded
@given(
    st.dictionaries(st.sampled_from(ALL_PAIRS), st.booleans()), st.dictionaries(image, image_class)
)
def test_no_group_holds_a_contradiction_unless_labels_put_it_there(pairs, labels):
    groups, _ = groups_from(pairs, labels)
    assert all(groups.of[each] == label for each, label in labels.items())
    for (a, b), same in pairs.items():
        if not same and groups.of[a] == groups.of[b] >= 0:
            assert a in labels or b in labels
    backwards, _ = groups_from(dict(reversed(pairs.items())), labels)
    assert (backwards.of == groups.of).all()
