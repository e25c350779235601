from itertools import combinations

import numpy as np
import pytest
import torch
from sklearn.datasets import load_digits
from torch import nn

from training.bodies.body import Body
from training.deep import two_step
from training.deep.augment import Augmentation
from training.deep.descent import one_cycle, paper_steps
from training.deep.pairs import FixedPairs, OnlinePairs
from training.losses.labels import LABEL_LOSSES, unbounded_hinge
from training.losses.pairs import PAIR_LOSSES

DIGITS = load_digits(n_class=3)
PIXELS, LABELS = (DIGITS.images[..., None] * 15).astype(np.uint8), DIGITS.target
TRAIN, TEST = slice(0, None, 2), slice(1, None, 2)
SCHEDULE = two_step.Schedule(epochs=8, batch_size=32)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def body():
    torch.manual_seed(0)
    return Body(nn.Sequential(nn.Flatten(), nn.Linear(64, 16), nn.ReLU()), mean=0.3, std=0.35)


def accuracy(body, head):
    guesses = head(two_step.features_of(body, PIXELS[TEST])).argmax(dim=1)
    return np.mean(guesses.numpy() == LABELS[TEST])


def one_label_accuracy(body, rng, loss="cross-entropy"):
    rows = two_step.labels_per_class(LABELS[TRAIN], 1, rng)
    features = two_step.features_of(body, PIXELS[TRAIN][rows])
    assert features.norm(dim=1).tolist() == pytest.approx([1, 1, 1])
    return accuracy(body, two_step.train_head(features, LABELS[TRAIN][rows], 3, LABEL_LOSSES[loss]))


@pytest.mark.parametrize("loss", PAIR_LOSSES)
def test_pairs_and_one_label_a_class_make_a_classifier(body, rng, loss):
    assert one_label_accuracy(body, np.random.default_rng(0)) < 0.85
    pairs = OnlinePairs(LABELS[TRAIN])
    two_step.train_body(body, PIXELS[TRAIN], pairs, SCHEDULE, rng, PAIR_LOSSES[loss])
    assert one_label_accuracy(body, np.random.default_rng(0)) > 0.95


def test_fixed_pairs_and_a_hinge_head_do_too(body, rng):
    pairs = FixedPairs.sample(LABELS[TRAIN], 300, rng)
    losses = two_step.train_body(body, PIXELS[TRAIN], pairs, SCHEDULE, rng)
    assert losses[-1] < losses[0]
    assert one_label_accuracy(body, rng, "hinge") > 0.95


@pytest.mark.parametrize("loss", ["hinge", "cross-entropy"])
def test_the_end_to_end_baseline_learns(body, rng, loss):
    head = two_step.train_end_to_end(
        body, PIXELS[TRAIN], LABELS[TRAIN], SCHEDULE, rng, LABEL_LOSSES[loss]
    )
    assert accuracy(body, head) > 0.95


def test_the_unbounded_hinge_head_points_from_one_class_mean_to_the_other():
    head = two_step.train_head(torch.eye(2), np.array([0, 1]), 2, unbounded_hinge)
    assert head.bias is None
    assert (head.weight[1] - head.weight[0]).tolist() == pytest.approx([-1, 1], abs=1e-4)


def test_fixed_pairs_are_distinct_and_can_be_all_there_are(rng):
    labels = np.array([0, 0, 1, 1, 2, 0])
    pairs = FixedPairs.sample(labels, 15, rng)
    assert sorted(zip(pairs.first, pairs.second, strict=True)) == list(combinations(range(6), 2))
    assert pairs.same.sum() == 4
    with pytest.raises(ValueError, match="1 to 15 pairs"):
        FixedPairs.sample(labels, 16, rng)


def test_an_epoch_holds_each_fixed_pair_once_and_a_batch_each_image_once(rng):
    pairs, seen = FixedPairs.sample(LABELS, 1000, rng), []
    for batch in pairs.epoch(64, rng):
        assert len(set(batch.images)) == len(batch.images)
        seen += zip(batch.images[batch.first], batch.images[batch.second], batch.same, strict=True)
    assert sorted(seen) == sorted(zip(pairs.first, pairs.second, pairs.same, strict=True))


def test_step_sizes():
    assert [paper_steps(epoch / 350) for epoch in (199, 200, 299, 300)] == [1, 0.1, 0.1, 0.01]
    assert [one_cycle(at) for at in (0, 0.15, 1)] == pytest.approx([0.04, 1, 0])


@pytest.mark.parametrize("flips", [False, True])
def test_augmentation_mirrors_only_when_flips_are_on(flips, rng):
    bright_left = torch.linspace(1, 0, 16).expand(64, 3, 16, 16)
    changed = Augmentation(0.1, 0.2, 12, 0.2, 0.2, flips)(bright_left, rng)
    mirrored = changed[..., :8].mean(dim=(1, 2, 3)) < changed[..., 8:].mean(dim=(1, 2, 3))
    assert 16 < mirrored.sum() < 48 if flips else not mirrored.any()
    assert len(changed.flatten(1).unique(dim=0)) == 64
    assert 0 <= changed.min() <= changed.max() <= 1
