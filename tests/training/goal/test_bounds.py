import numpy as np
import pytest
from scipy.stats import hypergeom

from training.goal.bounds import PRIOR, Bound, risk_of


def slow_most_wrong(bound, sample, errors):
    def chance(wrong):
        return hypergeom.pmf(errors, bound.count, wrong, sample)

    mixture = sum(weight * chance(round(share * bound.allowed)) for share, weight in PRIOR.items())
    possible = [k for k in range(bound.count + 1) if chance(k) > bound.risk * mixture]
    return max(possible)


@pytest.mark.parametrize(("sample", "errors"), [(1, 0), (60, 0), (150, 3), (299, 7), (300, 7)])
def test_the_bound_agrees_with_a_plain_reference(sample, errors):
    bound = Bound(300, 0.9, 0.04)
    assert bound.most_wrong(sample, errors) == slow_most_wrong(bound, sample, errors)


def test_looking_after_every_answer_keeps_within_the_risk():
    """Exactly, over all orders: 21 wrong labels in 200 where 20 are allowed."""
    bound, wrong = Bound(200, 0.9, 0.04), 21
    alive, passed = np.append(1.0, np.zeros(wrong)), 0.0
    found = np.arange(wrong + 1)
    for drawn in range(bound.count):
        hit = alive * (wrong - found) / (bound.count - drawn)
        alive = alive - hit + np.append(0, hit[:-1])
        ends = bound._refutes(wrong, drawn + 1, found)
        passed += alive[ends].sum()
        alive[ends] = 0
    assert 0.01 < passed <= 0.04


def test_all_attempts_together_risk_five_percent():
    assert 0.0499 < sum(map(risk_of, range(1, 1000))) <= 0.05


def test_errors_that_slip_past_people_widen_the_bound():
    assert Bound(5000, 0.98, 0.04, 0.8).most_wrong(300, 1) > Bound(5000, 0.98, 0.04).most_wrong(
        300, 1
    )


@pytest.mark.parametrize("errors", [0, 1, 6])
def test_the_sample_needed_is_just_enough(errors):
    bound = Bound(2000, 0.98, 0.04, 0.95)
    sample = int(bound.sample_needed(errors))
    assert bound.most_wrong(sample, errors, errors) <= bound.allowed
    assert bound.most_wrong(int(sample * 0.97), errors, errors) > bound.allowed


def test_checking_every_label_proves_any_goal():
    assert Bound(30, 0.9999, 0.04, 0.94).most_wrong(30, 2, 2) == 0
