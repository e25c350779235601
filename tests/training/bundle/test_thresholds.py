import numpy as np

from training.bundle.thresholds import choose_thresholds

SCORES = np.arange(1, 100) / 100
UNLABELLED = np.full(99, np.nan)


def test_without_labels_a_fixed_share_is_flagged():
    thresholds = choose_thresholds(SCORES, SCORES, UNLABELLED, 0.9)
    assert (thresholds.confidence, thresholds.familiarity) == (0.1, 0.05)
    assert thresholds.target_accuracy is None


def test_with_labels_the_unflagged_images_reach_the_target():
    # The 45 surest are right, so five wrong ones can join them.
    thresholds = choose_thresholds(SCORES, SCORES, (SCORES > 0.545).astype(float), 0.9)
    assert (thresholds.confidence, thresholds.target_accuracy) == (0.5, 0.9)


def test_a_model_that_meets_the_target_still_flags_low_confidence_but_not_high():
    assert choose_thresholds(SCORES, SCORES, np.ones(99), 0.9).confidence == 0.1
    assert choose_thresholds(0.98 + SCORES / 50, SCORES, np.ones(99), 0.9).confidence == 0.9


def test_a_model_that_never_reaches_the_target_is_always_uncertain():
    right = np.arange(99.0) % 3 < 2
    assert choose_thresholds(np.ones(99), SCORES, right.astype(float), 0.9).confidence > 1


def test_too_few_images_set_no_threshold():
    for count in (0, 19):
        thresholds = choose_thresholds(SCORES[:count], SCORES[:count], np.ones(count), 0.9)
        assert (thresholds.confidence, thresholds.familiarity) == (None, None)
