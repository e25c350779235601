"""Accuracy against the number of full labels, the yardstick for any other way of asking.

For workers: unlike the rest of this package, it loads scikit-learn and the learner.
"""

from collections.abc import Callable, Sequence

import numpy as np

from training.evaluation.scores import AuditSample, score
from training.simulation import Dataset, Scenario, simulate
from training.simulation.baseline import logistic_regression

FOLDS = 5
FEWEST_LABELS = 4

# An accuracy and a balanced accuracy for each number of labels.
Scores = list[tuple[float, float]]
Progress = Callable[[float], None]


def doubling_counts(most: int) -> list[int]:
    """4, 8, 16, … and then `most`, leaving out a power of two that is close to it."""
    if most < FEWEST_LABELS:
        return []
    powers = FEWEST_LABELS * 2 ** np.arange(int(np.log2(most)))
    return [*powers[powers < 0.8 * most].tolist(), most]


def simulate_labels(
    data: Dataset,
    strategy: str,
    counts: Sequence[int],
    rng: np.random.Generator,
    progress: Progress,
) -> Scores:
    """A faultless annotator names `counts` training images, starting from none."""
    scenario = Scenario(strategy, counts, label_seconds=1, cold=True)
    points = simulate(data, scenario, rng, progress=progress)
    return [(point.accuracy, point.balanced_accuracy) for point in points]


def draw_folds(sample: AuditSample, rng: np.random.Generator) -> np.ndarray:
    """Each image's fold [N]. A subject's images share one, or they would give each other away."""
    return rng.permutation(sample.clusters.max() + 1)[sample.clusters] % FOLDS


def cross_validate(
    features: np.ndarray,
    sample: AuditSample,
    folds: np.ndarray,
    counts: Sequence[int],
    rng: np.random.Generator,
    progress: Progress,
) -> Scores:
    """Predict each fold from `counts` random labels of the others. `features` is [N, D]."""
    shuffled = rng.permutation(len(sample))
    scores = []
    for count in counts:
        predicted = np.empty_like(sample.actual)
        for fold in np.unique(folds):
            taught = shuffled[folds[shuffled] != fold][:count]
            predict = logistic_regression(features, taught, sample.actual[taught], rng)
            predicted[folds == fold] = predict(features[folds == fold])
            progress(count)
        found = score(sample, predicted)
        scores.append((found.accuracy.value, found.balanced.value))
    return scores
