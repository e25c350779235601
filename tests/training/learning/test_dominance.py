import numpy as np

from training.evidence import Evidence, OneOf, Pairs, Source
from training.learning import fit
from training.learning.dominance import log_frequency
from training.learning.reliability import estimate_rates

CLASSES = 6


def answers_about(truth, count, rng):
    """One label a class, and pairs with that example: half of them of the image's own class."""
    examples = np.unique(truth, return_index=True)[1]
    rows = rng.permutation(np.setdiff1d(np.arange(len(truth)), examples))[:count]
    asked = np.where(rng.random(count) < 0.5, truth[rows], rng.integers(CLASSES, size=count))
    pairs = Pairs.of(
        (examples[c], row, truth[row] == c, 0) for row, c in zip(rows, asked, strict=True)
    )
    return Evidence((pairs, OneOf.of((row, [truth[row]], 0) for row in examples)))


def test_equal_classes_are_left_alone():
    rng = np.random.default_rng(0)
    evidence = answers_about(rng.integers(CLASSES, size=600), 300, rng)
    assert log_frequency(evidence, np.ones(CLASSES, bool), estimate_rates([Source()])) is None


def test_a_varied_class_that_holds_most_images_is_not_handed_to_the_rare_ones():
    rng = np.random.default_rng(0)
    truth = np.concatenate([np.zeros(1000, int), np.repeat(np.arange(1, CLASSES), 40)])
    appearance = np.where(truth == 0, rng.integers(CLASSES, CLASSES + 12, len(truth)), truth)
    features = rng.normal(size=(CLASSES + 12, 24))[appearance] + rng.normal(size=(len(truth), 24))
    features = features.astype(np.float32)

    result = fit(features, answers_about(truth, 200, rng), CLASSES, rng=rng)

    right = result.model.probabilities(features).argmax(axis=1) == truth
    assert right.mean() > np.mean(truth == 0)
    assert result.rates.same[0] < 0.1


def test_a_reviewer_who_labels_one_class_in_bulk_does_not_make_it_dominant():
    rng = np.random.default_rng(0)
    truth = rng.integers(CLASSES, size=1800)
    bulk = OneOf.of((row, [0], 1) for row in np.flatnonzero(truth == 0))
    sources = [Source(), Source(error_rate=0.001)]
    evidence = Evidence([*answers_about(truth, 100, rng).answers, bulk], sources=sources)
    assert log_frequency(evidence, np.ones(CLASSES, bool), estimate_rates(sources)) is None
