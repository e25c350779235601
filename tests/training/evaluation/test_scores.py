import numpy as np
import pytest
from sklearn import metrics

from training.evaluation.labels_alone import cross_validate, doubling_counts, draw_folds
from training.evaluation.scores import NO_SUBJECT, AuditSample, confusion_counts, score, score_class


@pytest.fixture
def audit():
    rng = np.random.default_rng(0)
    actual = rng.choice([3, 10, 42], 200, p=[0.7, 0.2, 0.1])
    predicted = np.where(rng.random(200) < 0.6, actual, rng.choice([3, 10, 42], 200))
    return AuditSample(actual, np.full(200, NO_SUBJECT)), predicted


def test_scores_agree_with_scikit_learn(audit):
    sample, predicted = audit
    found = score(sample, predicted)
    assert found.accuracy.value == pytest.approx(metrics.accuracy_score(sample.actual, predicted))
    balanced = metrics.balanced_accuracy_score(sample.actual, predicted)
    assert found.balanced.value == pytest.approx(balanced)
    expected = metrics.precision_recall_fscore_support(sample.actual, predicted)
    matrix, counts = metrics.confusion_matrix(sample.actual, predicted), confusion_counts(*audit)
    for row, label in enumerate([3, 10, 42]):
        one = score_class(sample, predicted, label)
        ours = (one.precision.value, one.recall.value, one.actual_count)
        assert ours == pytest.approx([expected[column][row] for column in (0, 1, 3)])
        assert [counts[label, guess] for guess in (3, 10, 42)] == matrix[row].tolist()


def test_the_baseline_is_the_score_of_guessing(audit):
    sample, _ = audit
    guessed = score(sample, np.full(len(sample), 3))
    for balanced in (False, True):
        assert sample.baseline(balanced) == pytest.approx(guessed.measured(balanced).value)


@pytest.mark.parametrize(
    ("most", "counts"), [(3, []), (4, [4]), (17, [4, 8, 17]), (50, [4, 8, 16, 32, 50])]
)
def test_label_counts_double(most, counts):
    assert doubling_counts(most) == counts


def test_cross_validation_cannot_learn_an_image_from_its_own_subject():
    """Each subject has its own look and a random class, so only a leak could score well."""
    rng = np.random.default_rng(0)
    subjects = np.arange(120) // 4
    features = rng.normal(size=(30, 40))[subjects].astype(np.float32)
    sample = AuditSample(rng.integers(3, size=30)[subjects], subjects)
    ((accuracy, _),) = cross_validate(features, sample, draw_folds(sample, rng), [90], rng, print)
    assert accuracy < 0.6
