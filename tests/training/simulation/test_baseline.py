import numpy as np

from tests.blobs import rng
from training.simulation.baseline import logistic_regression


def test_a_weak_penalty_is_chosen_where_the_classes_need_it():
    truth = (np.arange(400) % 4 == 0).astype(int)
    features = rng().normal(size=(400, 6)).astype(np.float32)
    features[:, 0] = 0.04 * truth
    predict = logistic_regression(features, np.arange(200), truth[:200], rng())
    assert np.mean(predict(features[200:]) == truth[200:]) > 0.9
