import numpy as np
import pytest
from scipy.stats import beta

from training.quality import UNKNOWN, Flag, Votes, estimate, flag

GOOD, CARELESS, ALWAYS_SAME, ALWAYS_DIFFERENT = (0.03, 0.03), (0.3, 0.3), (1, 0), (0, 1)


def team(rates, questions, known, seed=0):
    """Two people answer each question. Rates are the errors on different and on same pairs."""
    rng, rates = np.random.default_rng(seed), np.array(rates)
    truth = rng.integers(2, size=questions)
    person = np.concatenate([rng.choice(len(rates), 2, replace=False) for _ in truth])
    question = np.repeat(np.arange(questions), 2)
    same = (truth[question] == 1) ^ (rng.random(len(person)) < rates[person, truth[question]])
    none = np.zeros(len(rates), int)
    told = truth if known else np.full(questions, UNKNOWN)
    keys = np.zeros((len(rates), 3), int)
    np.add.at(keys, (person, same.astype(int)), 1)
    return estimate(Votes(question, person, same, told, none, none), rng), keys


def marked(counts, wrong):
    nothing = np.zeros(0, int)
    votes = Votes(nothing, nothing, nothing == 1, nothing, np.array(counts), np.array(wrong))
    return estimate(votes, np.random.default_rng(0))


def test_with_known_answers_the_interval_is_jeffreys():
    expected = beta(34.5, 6.5).ppf([0.5, 0.025, 0.975])
    assert marked([40], [6]).accuracy()[:, 0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("known", [True, False])
def test_bad_annotators_are_flagged_for_what_they_do(known):
    record, keys = team([GOOD, GOOD, GOOD, CARELESS, ALWAYS_SAME, ALWAYS_DIFFERENT], 600, known)
    expected = [None, None, None, Flag.GUESSING, Flag.ALWAYS_SAME, Flag.ALWAYS_DIFFERENT]
    assert flag(record, keys) == expected
    assert record.error_given[:, 4].mean(axis=0) == pytest.approx([1, 0], abs=0.08)


def test_two_people_who_disagree_leave_it_open_who_is_wrong():
    record, keys = team([GOOD, (0.2, 0.2)], 100, known=False)
    _, low, high = record.accuracy()
    assert flag(record, keys) == [None, None]
    assert (high - low > 0.15).all()


def test_hard_images_flag_nobody_who_does_as_well_as_the_rest():
    assert flag(*team([(0.17, 0.17)] * 4, 600, known=True)) == [None] * 4


def test_a_few_answers_flag_nobody():
    assert flag(marked([9, 0], [9, 0]), np.zeros((2, 3))) == [None, None]


def test_a_short_record_needs_stronger_evidence():
    flags = flag(marked([10, 10, 40, 40], [3, 5, 7, 0]), np.zeros((4, 3)))
    assert flags == [None, Flag.GUESSING, Flag.GUESSING, None]


def test_mostly_different_is_fine_when_right_but_never_answering_is_not():
    record, _ = team([GOOD, GOOD], 50, known=True)
    assert flag(record, np.array([[990, 10, 0], [1, 1, 40]])) == [None, Flag.ALWAYS_UNSURE]
