from dataclasses import replace

import numpy as np
import pytest

from tests.blobs import blobs, rng
from training.simulation import STRATEGIES, Dataset, Scenario, SimulatedAnnotator, simulate

FEATURES, TRUTH = blobs(180, 3, spread=0.5)
DATA = Dataset(FEATURES[:90], TRUTH[:90], FEATURES[90:], TRUTH[90:])


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_learns_within_its_budget(strategy):
    free, paid = simulate(DATA, Scenario(strategy, (60, 0), label_seconds=5), rng())
    assert (free.seconds, free.answer_count, free.classes_found) == (0, 0, 3)
    assert paid.accuracy > 0.85
    counts = {"random-labels": [12], "active-labels": [12], "random-pairs": [22]}
    assert paid.answer_count in counts.get(strategy, range(5, 23))


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_cold_start_pays_for_its_examples(strategy):
    nothing, some = simulate(DATA, Scenario(strategy, (1, 60), cold=True), rng())
    assert (nothing.classes_found, some.classes_found) == (0, 3)
    assert nothing.accuracy <= 1 / 3


def test_a_seed_gives_one_result():
    scenario = Scenario("pairs", (40,), error_rate=0.2)
    assert simulate(DATA, scenario, rng()) == simulate(DATA, scenario, rng())


def test_the_learner_knows_only_what_the_annotator_says():
    confused = replace(DATA, votes=np.eye(3)[(DATA.train_y + 1) % 3])
    assert simulate(confused, Scenario("pairs", (60,), cold=True), rng())[0].accuracy < 0.1


def test_the_annotator_errs_at_the_set_rate():
    annotator = SimulatedAnnotator(TRUTH, 3, rng(), error_rate=0.2)
    assert np.mean([annotator.label(0) != 0 for _ in range(2000)]) == pytest.approx(0.2, abs=0.03)
    assert np.mean(annotator.compare(0, (1,) * 2000)) == pytest.approx(0.2, abs=0.03)
