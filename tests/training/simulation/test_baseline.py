import numpy as np

from tests.blobs import blobs, rng
from training.simulation.baseline import logistic_regression


def test_a_weak_penalty_is_chosen_where_the_classes_need_it():
    truth = (np.arange(400) % 4 == 0).astype(int)
    features = rng().normal(size=(400, 6)).astype(np.float32)
    features[:, 0] = 0.04 * truth
    predict = logistic_regression(features, np.arange(200), truth[:200], rng())
    assert np.mean(predict(features[200:]) == truth[200:]) > 0.9


def test_the_baseline_gets_the_names_too():
    features, truth = blobs(90, 3)
    nothing = np.zeros(0, dtype=int)
    predict = logistic_regression(features, nothing, nothing, rng(), np.eye(3)[truth])
    assert np.array_equal(predict(features), truth)
