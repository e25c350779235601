import itertools

import numpy as np
import pytest

from training.evidence import ErrorRates, Evidence, NotClasses, OneOf, Pairs, Source

RATES = ErrorRates(same=np.array([0.1]), different=np.array([0.2]), label=np.array([0.3]))
BELIEFS = np.array([[[0.5, 0.3, 0.2], [0.1, 0.1, 0.8]]])


@pytest.mark.parametrize("said_same", [True, False])
def test_a_pair_matches_the_sum_over_both_classes(said_same):
    says_same = np.where(np.eye(3), 0.9, 0.2)
    table = says_same if said_same else 1 - says_same
    joint = np.zeros((3, 3))
    for a, b in itertools.product(range(3), repeat=2):
        joint[a, b] = BELIEFS[0, 0, a] * BELIEFS[0, 1, b] * table[a, b]
    agree = np.trace(joint) / joint.sum()
    pair = Pairs.of([(0, 1, said_same, 0)])

    assert np.allclose(pair.likelihood(BELIEFS, RATES)[0], BELIEFS[0, ::-1] @ table)
    assert pair.chance_wrong(BELIEFS, RATES)[0] == pytest.approx(1 - agree if said_same else agree)


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (OneOf.of([(0, [1], 0)]), [0.15, 0.7, 0.15]),
        (OneOf.of([(0, [0, 1], 0)]), [0.7, 0.7, 0.3]),
        (NotClasses.of([(0, [1], 0)]), [0.7, 0.3, 0.7]),
    ],
)
def test_no_answer_about_classes_is_a_hard_constraint(answers, expected):
    assert np.allclose(answers.likelihood(BELIEFS[:, :1], RATES), expected)


def test_a_label_is_wrong_with_the_posterior_mass_of_the_other_classes():
    wrong = OneOf.of([(0, [1], 0)]).chance_wrong(BELIEFS[:, :1], RATES)
    assert wrong[0] == pytest.approx(0.7 * 0.15 / (0.7 * 0.15 + 0.3 * 0.7))


def test_only_a_persons_last_word_counts():
    pairs = Pairs.of([(0, 1, True, 0), (1, 0, False, 0), (0, 1, True, 1), (2, 2, True, 0)])
    assert pairs.counted().tolist() == [False, True, True, False]
    assert OneOf.of([(0, [1], 0), (0, [2], 0)]).counted().tolist() == [False, True]


def test_ruling_out_another_class_is_not_a_repeat():
    answers = NotClasses.of([(0, [1], 0), (0, [2], 0), (0, [1], 0)])
    assert answers.counted().tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("evidence", "message"),
    [
        (Evidence([Pairs.of([(0, 5, True, 0)])]), "outside the pool"),
        (Evidence(unusable=[-1]), "outside the pool"),
        (Evidence([OneOf.of([(0, [2], 0)])]), "outside the list"),
        (Evidence([OneOf.of([(0, [1], -1)])]), "numbered from 0"),
    ],
)
def test_impossible_evidence_is_refused(evidence, message):
    with pytest.raises(ValueError, match=message):
        evidence.check(image_count=5, class_count=2)


def test_impossible_answers_and_sources_are_refused():
    with pytest.raises(ValueError, match="at least one class"):
        OneOf.of([(0, [], 0)])
    with pytest.raises(ValueError, match="error rate"):
        Source(error_rate=1)
    with pytest.raises(ValueError, match="more checks"):
        Source(failed=(1, 0, 0))
