import numpy as np
import pytest
from scipy.special import expit, logit

from tests.blobs import blobs, learn, rng, true_labels
from training.evidence import ErrorRates, OneOf, Pairs, Source
from training.learning.carelessness import find_careless

CAREFUL, SLIPS, ONE_KEY = (0.03, 0.03), (0.3, 0.3), (0, 1)


def answers(habits, each=300, doubt=(0.3, 0.8)):
    """Pairs that the model is unsure of, as the planner's are, and its chance of "same"."""
    draw, source = rng(), np.repeat(np.arange(len(habits)), each)
    agreement = draw.uniform(*doubt, len(source))
    truth = draw.random(len(source)) < agreement
    wrong = draw.random(len(source)) < np.array(habits)[source, (~truth).astype(int)]
    return Pairs(np.zeros((len(source), 2), int), source, truth != wrong), agreement


def test_one_key_shows_even_where_no_single_answer_looks_wrong():
    found = find_careless([Source()] * 3, *answers([CAREFUL, CAREFUL, ONE_KEY], each=60))
    assert list(found) == [2]
    assert found[2] == pytest.approx(ONE_KEY, abs=0.1)


def test_a_few_failed_checks_count_for_both_rates():
    sources = [Source(checked=(6, 6, 0)), Source(checked=(6, 6, 0), failed=(4, 0, 0))]
    found = find_careless(sources, *answers([CAREFUL, SLIPS]))
    assert list(found) == [1]
    assert found[1].min() > 0.1


def test_a_model_that_fits_badly_cannot_condemn_everybody():
    pairs, agreement = answers([CAREFUL] * 3, doubt=(0, 1))
    assert len(find_careless([Source()] * 3, pairs, 1 - agreement)) < 3
    assert not find_careless([Source()], *answers([ONE_KEY]))


def test_a_stated_rate_is_left_alone():
    assert not find_careless([Source(), Source(error_rate=0.1)], *answers([CAREFUL, ONE_KEY]))


def test_ignored_sources_say_nothing():
    rates = ErrorRates(*np.full((3, 2), 0.03)).ignoring([1], class_count=4)
    for answers in (
        Pairs.of([(0, 1, True, 0), (0, 1, True, 1)]),
        OneOf.of([(0, [2], 0), (0, [2], 1)]),
    ):
        beliefs = np.broadcast_to([0.7, 0.1, 0.1, 0.1], (*answers.images.shape, 4))
        trusted, ignored = np.ptp(answers.likelihood(beliefs, rates)[:, 0], axis=1)
        assert trusted > 0.5
        assert ignored == pytest.approx(0)


def test_a_team_is_learned_from_again_without_trusting_the_careless():
    features, truth = blobs(150, 3, spread=0.9)
    asked = [(n // 3 % 3, n) for n in range(3, 150)]
    pairs = [(a, b, truth[a] == truth[b], 0) for a, b in asked[:70]]
    pairs += [(a, b, True, 1) for a, b in asked[70:]]
    result = learn(features, 3, true_labels(truth, range(3)), pairs)
    alone = learn(features, 3, true_labels(truth, range(3)), pairs[:70])
    assert result.rates.different[1] > 0.9
    assert np.mean(result.label == truth) > np.mean(alone.label == truth) - 0.03


def test_careful_colleagues_are_not_doubted_for_the_models_own_misfit():
    pairs, agreement = answers([CAREFUL] * 3, doubt=(0.2, 0.8))
    too_sure = expit(2 * logit(agreement))
    assert not find_careless([Source()] * 3, pairs, too_sure)
