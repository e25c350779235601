import numpy as np
import pytest

from tests.blobs import blobs, rng, simulated_project, true_labels
from training.evidence import Evidence, OneOf, Pairs
from training.learning import Pool, State, fit
from training.learning.names import Names
from training.planning import Rules, plan

CLASSES = 6
FEATURES, TRUTH = blobs(180, CLASSES)


def hints_for(truth, order=range(CLASSES)):
    return 4 * np.eye(CLASSES)[np.array(order)[truth]] + rng(3).normal(size=(len(truth), CLASSES))


def learn(hints, labels=(), pairs=(), features=FEATURES):
    evidence = Evidence((Pairs.of(pairs), OneOf.of(labels)), hints=hints)
    return fit(features, evidence, CLASSES, rng=rng())


def test_names_alone_give_a_model_and_make_nothing_answered():
    result = learn(hints_for(TRUTH), pairs=[(0, 6, True, 0)])
    assert np.array_equal(result.model.probabilities(FEATURES).argmax(axis=1), TRUTH)
    assert set(result.state) == {State.PREDICTED}
    assert result.group[0] == result.group[6] >= CLASSES
    assert not len(result.anchors)


def test_the_first_questions_confirm_one_example_of_each_class():
    questions = plan(learn(hints_for(TRUTH)), Rules(), count=CLASSES, rng=rng()).questions
    assert {question.kind for question in questions} == {"label"}
    truths = [TRUTH[question.images[0]] for question in questions]
    assert [question.suggestions[0] for question in questions] == truths
    assert sorted(truths) == list(range(CLASSES))


def test_pairs_are_asked_where_nobody_may_name_an_image():
    questions = plan(learn(hints_for(TRUTH)), Rules(kinds=["pair"]), count=5, rng=rng()).questions
    assert [question.kind for question in questions] == ["pair"] * 5


def test_labels_decide_how_far_names_are_trusted():
    pool, labels = Pool.build(FEATURES, rng()), [OneOf.of(true_labels(TRUTH, range(4)))]
    before = Names.weigh(pool, Evidence(hints=hints_for(TRUTH)))
    assert Names.weigh(pool, Evidence(labels, hints=hints_for(TRUTH))).trust > before.trust
    assert Names.weigh(pool, Evidence(labels, hints=hints_for(TRUTH, [1, 2, 3, 4, 5, 0]))) is None


def test_names_that_mislead_end_up_changing_nothing():
    labels = true_labels(TRUTH, range(CLASSES))
    misled = learn(hints_for(TRUTH, [1, 2, 3, 4, 5, 0]), labels)
    np.testing.assert_array_equal(misled.belief, learn(None, labels).belief)


def test_two_swapped_names_are_put_right_by_the_answers():
    project = simulated_project(FEATURES, TRUTH, CLASSES)
    project.hints = hints_for(TRUTH, [1, 0, 2, 3, 4, 5])
    project.work_until(120)
    assert np.array_equal(project.fitted().label, TRUTH)


def test_a_dominant_class_keeps_its_images():
    kept = (TRUTH == 0) | (np.arange(len(TRUTH)) < 4 * CLASSES)
    result = learn(hints_for(TRUTH[kept]), features=FEATURES[kept])
    assert np.mean(result.label[TRUTH[kept] == 0] == 0) == 1


def test_a_name_or_an_image_that_is_not_read_yet_has_no_say():
    hints = hints_for(TRUTH)
    hints[:, 5] = hints[:12] = np.nan
    result = learn(hints, true_labels(TRUTH, range(2)))
    assert result.known.tolist() == [True] * 5 + [False]
    assert np.array_equal(result.label[TRUTH < 5], TRUTH[TRUTH < 5])


def test_hints_of_another_shape_are_refused():
    with pytest.raises(ValueError, match="hints"):
        learn(np.zeros((3, CLASSES)))
