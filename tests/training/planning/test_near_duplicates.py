import numpy as np

from tests.blobs import blobs, learn, rng, true_labels
from training.planning import Rules, plan


def test_a_batch_is_not_spent_on_near_duplicates_of_the_most_doubtful_image():
    features, truth = blobs(200, 4, spread=0.6)
    labels = true_labels(truth, range(16))
    doubtful = features[learn(features, 4, labels).confidence.argmin()]
    burst = doubtful + rng().normal(0, 1e-3, (20, len(doubtful)))
    fit = learn(np.vstack([features, burst]).astype(features.dtype), 4, labels)

    planned = plan(fit, Rules(("pair",)), None, count=20, rng=rng()).questions

    assert (np.argsort(fit.confidence)[:20] >= 200).sum() > 10, "doubt alone would pick the burst"
    assert sum(max(question.images) >= 200 for question in planned) <= 3
