import numpy as np
import pytest

from benchmarks.savings.ratios import interval, time_to_reach

SECONDS, RISING = np.array([100, 400, 1600]), np.array([0.5, 0.7, 0.9])


@pytest.mark.parametrize(("mark", "seconds"), [(0.4, 100), (0.6, 200), (0.9, 1600), (0.95, np.inf)])
def test_the_time_to_a_mark_is_interpolated_in_log_time(mark, seconds):
    assert time_to_reach(SECONDS, RISING, mark) == pytest.approx(seconds)


def test_the_interval_carries_the_marks_own_spread():
    baseline = np.array([[0.3, 0.4, 0.6], [0.3, 0.4, 0.8]])
    curves = {"random-labels": (SECONDS, baseline), "pairs": (SECONDS, RISING[None])}
    assert interval(curves, "pairs") == pytest.approx([2, 8])
