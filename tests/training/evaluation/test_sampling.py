import numpy as np

from training.evaluation.sampling import FEWEST_KEPT, fair_reach, is_uneven


def test_nothing_shown_is_an_empty_sample():
    assert fair_reach(np.zeros(0, bool)) == fair_reach(np.zeros(9, bool)) == 0


def test_a_few_gaps_lose_no_label():
    shown = np.arange(1000) % 40 != 3
    assert fair_reach(shown) == 1000
    assert not is_uneven(shown)


def test_the_sample_ends_soon_after_the_gaps_begin():
    places = np.arange(1000)
    shown = (places < 300) | (places % 2 == 0)
    reach = fair_reach(shown)
    assert 300 <= reach < 340
    assert not is_uneven(shown[:reach])


def test_an_uneven_sample_keeps_enough_for_a_figure():
    shown = np.arange(1000) % 2 == 0
    sample = shown[: fair_reach(shown)]
    assert sample.sum() == FEWEST_KEPT
    assert is_uneven(sample)
