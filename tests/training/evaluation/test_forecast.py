import math

import numpy as np
import pytest

from training.evaluation.forecast import fit_forecast
from training.evaluation.scores import NO_SUBJECT, AuditSample

EFFORTS = 100 * 2 ** (np.arange(9) / 2)


def error_at(effort):
    return 0.05 + 0.45 * (effort / 100) ** -0.5


def forecast_of(errors, efforts=EFFORTS, count=1000):
    right = (np.arange(count) + 0.5) / count > np.asarray(errors)[:, None]
    sample = AuditSample(np.zeros(count, int), np.full(count, NO_SUBJECT))
    return fit_forecast(np.asarray(efforts, float), right, sample)


def test_a_power_law_is_continued():
    forecast = forecast_of(error_at(EFFORTS))
    accuracy = 1 - error_at(4800)
    ahead, further = forecast.accuracy_at(4800), forecast.effort_to_reach(accuracy)
    assert ahead.low < accuracy < ahead.high
    assert ahead.middle == pytest.approx(accuracy, abs=0.02)
    assert further.low < 4800 - 1600 < further.high
    assert not forecast.plateau


def test_a_passed_target_takes_nothing_and_perfection_is_out_of_reach():
    forecast = forecast_of(error_at(EFFORTS))
    assert forecast.effort_to_reach(0.5).high == 0
    assert math.isinf(forecast.effort_to_reach(1).low)


def test_fewer_audit_labels_give_a_wider_range():
    few, many = (forecast_of(error_at(EFFORTS), count=n).accuracy_at(3200) for n in (50, 2000))
    assert few.high - few.low > 2 * (many.high - many.low)


@pytest.mark.parametrize("error", [0, 0.3, 1])
def test_a_flat_curve_is_a_plateau(error):
    assert forecast_of([error] * len(EFFORTS), count=100).gain_from_doubling.middle < 0.02
    assert error == 1 or forecast_of([error] * len(EFFORTS)).plateau


@pytest.mark.parametrize(
    ("efforts", "count"),
    [
        (EFFORTS, 29),
        (EFFORTS[:3], 100),
        (np.linspace(100, 300, 30), 100),
        ([0] * 9, 100),
        ([], 100),
    ],
    ids=["few labels", "few models", "short span", "no time", "no model"],
)
def test_there_is_no_forecast_from_too_little(efforts, count):
    assert forecast_of([0.3] * len(efforts), efforts, count) is None
