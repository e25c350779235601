import json

import numpy as np
import pytest

from tests.blobs import blobs, learn, rng, same_partition, true_labels
from training.evidence import Evidence, NotClasses, OneOf, Source
from training.learning import Pool, QuickModel, State, fit

FEATURES, TRUTH = blobs(90, 3)
POOL = Pool.build(FEATURES, rng())
EXAMPLES = true_labels(TRUTH, range(3))


def true_pairs(rows, source=0):
    return [(a, b, TRUTH[a] == TRUTH[b], source) for a, b in rows]


@pytest.mark.parametrize("count", [1, 2, 30])
@pytest.mark.parametrize("class_count", [0, 1, 3])
def test_with_no_answers_nothing_is_claimed(count, class_count):
    result = fit(FEATURES[:count], Evidence(), class_count, rng=rng())
    assert (result.label == -1).all() and (result.group == -1).all()
    assert np.allclose(result.model.probabilities(FEATURES), 1 / max(class_count, 1))
    assert np.isfinite(result.model.same_probability(FEATURES, FEATURES[::-1])).all()


def test_identical_images_give_finite_beliefs():
    result = learn(np.ones((8, 4)), 2, [(0, [0], 0), (1, [1], 0)])
    assert np.allclose(result.belief.sum(axis=1), 1)
    assert np.isfinite(result.model.probabilities(np.ones((1, 4)))).all()


@pytest.mark.parametrize("head", ["marginal", "cross_entropy", "hinge", "grrm"])
def test_every_head_learns_from_one_label_a_class_and_pairs(head):
    result = learn(POOL, 3, EXAMPLES, true_pairs((n % 3, n) for n in range(3, 21)), head=head)
    assert np.mean(result.model.probabilities(FEATURES).argmax(axis=1) == TRUTH) > 0.95


def test_an_unknown_head_is_refused():
    with pytest.raises(ValueError, match="marginal"):
        learn(POOL, 3, head="forest")


def test_same_is_transitive_and_each_state_is_told_apart():
    result = learn(POOL, 3, EXAMPLES, true_pairs([(0, 3), (3, 6), (7, 10), (0, 4)]))
    assert result.state[[0, 3, 6]].tolist() == [State.ANSWERED, State.INFERRED, State.INFERRED]
    assert result.group[[0, 3, 6]].tolist() == [0, 0, 0]
    assert result.group[7] == result.group[10] >= 3
    assert (result.state[4], result.group[4]) == (State.PREDICTED, -1)


def test_ruling_out_every_other_class_infers_the_last():
    result = learn(POOL, 3, EXAMPLES, true_pairs([(0, 5), (1, 5)]))
    assert (result.state[5], result.group[5]) == (State.INFERRED, 2)


def test_a_class_whose_only_label_is_on_an_odd_image_is_not_lost_to_its_neighbour():
    features = FEATURES.copy()
    features[TRUTH == 1, 0] += 2
    features[1] = 3 * np.eye(12)[2] + np.eye(12)[11]
    pairs = [(1, 4), *((4, n) for n in range(7, 60, 3)), *((0, n) for n in range(3, 60, 3))]
    result = learn(features, 3, EXAMPLES, true_pairs(pairs))
    assert np.mean(result.model.probabilities(features).argmax(axis=1) == TRUTH) > 0.95


@pytest.mark.parametrize("named", [True, False])
def test_one_wrong_same_does_not_merge_two_classes(named):
    pairs = true_pairs([(0, 1), (0, 2), (1, 2), *((n % 3, n) for n in range(3, 18))])
    result = learn(POOL, 3 * named, EXAMPLES * named, [*pairs, (3, 4, True, 0)])
    assert same_partition(result.group[:18], TRUTH[:18])
    assert result.wrong[0][-1] > 0.9 > 0.1 > result.wrong[0][:-1].max()


def test_a_wrong_label_is_doubted_though_the_model_trained_on_it():
    result = learn(POOL, 3, [*true_labels(TRUTH, range(60)), (60, [1], 0)])
    assert result.wrong[1][-1] > 0.5 > result.wrong[1][:-1].max()


def test_repeats_add_nothing():
    once = learn(POOL, 3, EXAMPLES, [(0, 4, True, 0)])
    often = learn(POOL, 3, EXAMPLES, [(0, 4, True, 0)] * 9)
    assert np.array_equal(once.belief, often.belief)
    assert len(often.wrong[0]) == 9


def test_a_ruling_outweighs_a_person_and_appearance():
    labels = [*true_labels(TRUTH, range(9)), (3, [1], 1)]
    assert learn(POOL, 3, labels, sources=[Source(), Source(error_rate=0)]).label[3] == 1


def test_someone_who_always_says_same_is_found_out_and_ignored():
    asked = [(n // 3 % 3, n) for n in range(3, 90)]
    pairs = true_pairs(asked[:45]) + [(a, b, True, 1) for a, b in asked[45:]]
    result = learn(POOL, 3, EXAMPLES, pairs)
    assert result.rates.different[1] > 0.5 > 0.05 > result.rates.different[0]
    assert result.rates.same[1] < 0.05
    assert np.array_equal(result.label, TRUTH)


def test_failed_checks_raise_a_rate():
    rates = learn(POOL, 3, EXAMPLES, sources=[Source(checked=(40, 40, 0), failed=(20, 0, 0))]).rates
    assert rates.same[0] > 0.3 > 0.03 > rates.different[0]


@pytest.mark.parametrize("kind", [OneOf, NotClasses])
def test_classes_are_learned_without_one_full_label(kind):
    other = (TRUTH + 1 + np.arange(90) // 3 % 2) % 3
    sets = [[TRUTH[n], other[n]] if kind is OneOf else [other[n]] for n in range(90)]
    result = fit(POOL, Evidence([kind.of((n, sets[n], 0) for n in range(90))]), 3, rng=rng())
    assert np.mean(result.label == TRUTH) > 0.95


def test_a_class_without_an_example_is_never_predicted_but_leaves_doubt():
    result = learn(POOL, 3, true_labels(TRUTH, [n for n in range(30) if n % 3 < 2]))
    assert result.model.probabilities(FEATURES)[:, 2].max() < 1e-6
    assert result.belief[TRUTH == 2, 2].mean() > 3 * result.belief[TRUTH < 2, 2].mean()


def test_a_group_unlike_every_named_class_stays_unnamed():
    labels = true_labels(TRUTH, [n for n in range(12) if n % 3 < 2])
    result = learn(POOL, 3, labels, true_pairs((2, n) for n in range(5, 18, 3)))
    assert (result.label[TRUTH == 2] == -1).all()


def test_the_first_label_of_a_late_class_is_believed():
    labels = true_labels(TRUTH, [2, *(n for n in range(60) if n % 3 < 2)])
    result = learn(POOL, 3, labels)
    assert result.state[2] == State.ANSWERED
    assert np.mean(result.label[TRUTH == 2] == 2) > 0.8


def test_random_pairs_without_names_teach_same_and_different():
    result = learn(FEATURES[:60], 0, pairs=true_pairs(rng().integers(60, size=(90, 2))))
    first, second = rng().integers(60, 90, (2, 200))
    chance = result.model.same_probability(FEATURES[first], FEATURES[second])
    assert np.mean((chance > 0.5) == (TRUTH[first] == TRUTH[second])) > 0.9
    assert result.wrong[0].max() < 0.5


def test_the_like_of_unusable_images_is_learned_but_not_from_one_mark():
    labels = true_labels(TRUTH, [0, 1, 3, 4])
    shunned = learn(POOL, 2, labels, unusable=range(2, 24, 3)).unusable > 0.5
    assert shunned[TRUTH == 2].mean() > 0.9 and not shunned[TRUTH < 2].any()
    assert np.flatnonzero(learn(POOL, 2, labels, unusable=[2]).unusable).tolist() == [2]


def test_confidence_is_calibrated_on_overlapping_classes():
    features, truth = blobs(900, 3, spread=1.2)
    chances = learn(features[:300], 3, true_labels(truth, range(150))).model.probabilities(features)
    accuracy = np.mean(chances[300:].argmax(axis=1) == truth[300:])
    assert chances[300:].max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)


def test_a_model_survives_a_file(tmp_path):
    result = learn(POOL, 3, EXAMPLES, true_pairs([(0, 3), (0, 4)]))
    result.model.save(tmp_path / "model.safetensors")
    loaded = QuickModel.load(tmp_path / "model.safetensors")
    assert json.dumps(loaded.metadata()) == json.dumps(result.model.metadata())
    assert np.allclose(loaded.probabilities(FEATURES), result.model.probabilities(FEATURES))
    assert np.allclose(np.linalg.norm(loaded.project(FEATURES), axis=1), 1, atol=1e-5)
    assert result.losses[-1] < result.losses[0]
    with pytest.raises(ValueError, match="shape"):
        loaded.probabilities(FEATURES[:, :5])
