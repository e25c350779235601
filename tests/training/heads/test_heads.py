import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax

from training import learning
from training.evidence import Evidence, OneOf, Pairs
from training.grrm.transformations import symmetric_noise
from training.heads import HEADS, fit
from training.heads.fit import FITTERS, fit_head
from training.heads.labels import NoisySets
from training.heads.margins import HINGE_ROUNDING, set_loss
from training.heads.robust import Answering

every_head = pytest.mark.parametrize("head", HEADS)


def clusters(count, seed=0, spread=0.15):
    y = np.arange(count) % 3
    x = np.eye(6)[y] + spread * np.random.default_rng(seed).normal(size=(count, 6))
    return (x / np.linalg.norm(x, axis=1, keepdims=True)).astype(np.float32), y


def labelled(y, rate=0.01):
    return np.log(symmetric_noise(3, rate).matrix()[y])


def probabilities(head, x, log_likelihood, unseen):
    weight, bias = fit_head(head, x, log_likelihood, np.random.default_rng(0))
    return softmax(unseen @ weight.T + bias, axis=1)


def accuracy(head, x, log_likelihood):
    unseen, y = clusters(90, seed=1)
    return (probabilities(head, x, log_likelihood, unseen).argmax(axis=1) == y).mean()


def test_every_name_has_a_head():
    assert tuple(FITTERS) == HEADS


@every_head
def test_one_label_a_class_is_enough(head):
    x, y = clusters(30)
    evidence = np.zeros((30, 3))
    evidence[:3] = labelled(y[:3])
    assert accuracy(head, x, evidence) > 0.95


@every_head
def test_learns_from_one_of_and_not_this_alone(head):
    # With three classes, "one of these two" and "not the third" are the same evidence.
    x, y = clusters(60)
    evidence = np.zeros((60, 3))
    evidence[np.arange(60), (y + 1 + np.arange(60) // 3 % 2) % 3] = -6
    assert accuracy(head, x, evidence) > 0.95


@every_head
def test_a_stated_noise_rate_lets_few_good_labels_outweigh_many_poor_ones(head):
    x, y = clusters(90)
    good, wrong = labelled(y[:30]), (y[30:] + 1) % 3
    assert accuracy(head, x, np.vstack([good, labelled(wrong, rate=0.6)])) > 0.8
    assert accuracy(head, x, np.vstack([good, labelled(wrong)])) < 0.3


@every_head
def test_labels_implied_by_pairs_reach_the_head_in_a_round(head, monkeypatch):
    x, y = clusters(60)
    received = []
    monkeypatch.setitem(FITTERS, head, lambda s, f=FITTERS[head]: received.append(len(s)) or f(s))
    labels = OneOf.of([(image, [image], 0) for image in range(3)])
    pairs = Pairs.of([(image, y[image], True, 0) for image in range(3, 21)])
    fitted = learning.fit(x, Evidence((pairs, labels)), 3, rng=np.random.default_rng(0), head=head)
    unseen, truth = clusters(90, seed=1)
    assert received[0] == 21
    assert (fitted.model.probabilities(unseen).argmax(axis=1) == truth).mean() > 0.95


@every_head
def test_confidence_is_close_to_accuracy(head):
    x, y = clusters(400, spread=0.6)
    unseen, truth = clusters(1500, seed=1, spread=0.6)
    predicted = probabilities(head, x, labelled(y), unseen)
    right = (predicted.argmax(axis=1) == truth).mean()
    assert predicted.max(axis=1).mean() == pytest.approx(right, abs=0.08)


@every_head
@pytest.mark.parametrize("class_count", [0, 1, 3])
def test_no_evidence_gives_no_opinion(head, class_count):
    x, _ = clusters(5)
    weight, bias = fit_head(head, x, np.zeros((5, class_count)), np.random.default_rng(0))
    assert (weight.shape, bias.shape) == ((class_count, 6), (class_count,))
    assert not weight.any() and not bias.any()


def test_the_cap_on_images_keeps_rare_classes(monkeypatch):
    monkeypatch.setattr(fit, "MAX_IMAGES", 6)
    x, y = clusters(300)
    rows = np.concatenate([np.flatnonzero(y == 0), [1, 2, 4, 5]])
    assert accuracy("cross_entropy", x[rows], labelled(y[rows])) > 0.95


def test_an_unknown_head_is_refused():
    with pytest.raises(ValueError, match="Choose from cross_entropy, hinge, grrm"):
        fit_head("forest", np.zeros((1, 2)), np.zeros((1, 2)), np.random.default_rng(0))


def test_a_noisy_label_becomes_its_own_transformation_again():
    labels = NoisySets.of(np.ones((1, 2)), labelled([1], rate=0.3))
    assert np.allclose(Answering(labels).matrix(), symmetric_noise(3, 0.3).matrix())


def test_classes_in_a_set_cannot_be_told_apart():
    labels = NoisySets.of(np.ones((1, 2)), np.array([[0, -np.inf, 0]]))
    assert np.allclose(Answering(labels).matrix(), [[0.5, 0, 0.5], [0, 1, 0], [0.5, 0, 0.5]])


def test_losses_by_hand():
    scores = np.array([[2.0, 0.5, -1.0]] * 3)
    allowed = np.array([[1, 0, 0], [0, 1, 0], [0, 1, 1]], bool)
    hinge, _ = set_loss(scores, allowed, margin=1, temperature=HINGE_ROUNDING)
    assert hinge == pytest.approx([0, 2.5, 2.5], abs=1e-4)
    cross_entropy, _ = set_loss(scores, allowed, margin=0, temperature=1)
    assert cross_entropy == pytest.approx(-np.log((softmax(scores, axis=1) * allowed).sum(axis=1)))


def test_the_gradient_is_the_slope_of_the_loss():
    scores, allowed = np.array([0.3, -0.2, 0.9, 0.1]), np.array([[1, 0, 1, 0]], bool)
    slope = approx_fprime(scores, lambda s: set_loss(s[None], allowed, 1, 0.3)[0][0])
    assert set_loss(scores[None], allowed, 1, 0.3)[1][0] == pytest.approx(slope, abs=1e-5)
