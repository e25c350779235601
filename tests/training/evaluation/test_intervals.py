import numpy as np
import pytest
from scipy.stats import binomtest

from benchmarks.reports.coverage import POPULATIONS, measure_coverage
from training.evaluation.scores import NO_SUBJECT, AuditSample


def sample_of(subjects):
    return AuditSample(np.zeros(len(subjects), int), np.array(subjects))


@pytest.mark.parametrize(("right", "count"), [(0, 1), (1, 1), (0, 20), (17, 20), (100, 100)])
def test_without_shared_subjects_the_interval_is_clopper_pearsons(right, count):
    exact = tuple(binomtest(right, count).proportion_ci())
    outcomes = np.arange(count) < right
    for found in (
        sample_of([NO_SUBJECT] * count).estimate(outcomes),
        sample_of(range(count)).estimate(outcomes),
    ):
        assert (found.low, found.high) == pytest.approx(exact)


def test_copies_of_one_subject_add_no_certainty():
    flawless = np.ones(50, bool)
    assert sample_of([7] * 50).estimate(flawless).low == pytest.approx(
        binomtest(1, 1).proportion_ci().low
    )
    assert (
        sample_of(np.arange(50) // 10).estimate(flawless).low <= binomtest(5, 5).proportion_ci().low
    )


@pytest.mark.parametrize("population", POPULATIONS, ids=lambda population: population.name)
def test_the_interval_holds_the_truth(population):
    found = measure_coverage(population, accuracy=0.85, count=100, audits=300)
    assert found.held >= 0.93
    if population.correlation >= 0.5 and population.imbalance == 1:
        assert found.naive_held < 0.9
