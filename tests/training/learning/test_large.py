"""Sparse beliefs and rounds that start from the last, against a dense fit from nothing."""

import numpy as np
import pytest

from tests.blobs import rng, true_labels
from training.evidence import Evidence, NotClasses, OneOf, Pairs
from training.learning import Pool, State, clusters, fit, quick_round, training_set
from training.learning.beliefs import AnswerGraph
from training.learning.chances import WIDTH, Chances
from training.learning.memory import Memory
from training.learning.reliability import estimate_rates
from training.learning.sparse_beliefs import SparseGraph
from training.learning.unnamed import find_anchors
from training.planning import Rules, plan

CLASSES, COUNT = 40, 600
TRUTH = np.arange(COUNT) % CLASSES
FEATURES = rng().normal(size=(CLASSES, 16))[TRUTH] + 0.45 * rng(1).normal(size=(COUNT, 16))
POOL = Pool.build(FEATURES, rng())
LABELS = true_labels(TRUTH, range(CLASSES))
PAIRS = [(row, (row + row % 2) % CLASSES, row % 2 == 0, 0) for row in range(CLASSES, 300)]


def learn(labels=LABELS, pairs=PAIRS, classes=CLASSES, pool=POOL, hints=None, **options):
    evidence = Evidence([Pairs.of(pairs), OneOf.of(labels)], hints=hints)
    return fit(pool, evidence, classes, rng=rng(), **options)


REFERENCE = learn()


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(quick_round, "SMALL_POOL", 0)


@pytest.fixture
def sparse(monkeypatch, large):
    monkeypatch.setattr(quick_round, "_is_dense", lambda *_: False)
    monkeypatch.setattr(training_set, "_is_fitted", lambda *_: False)


def test_sparse_propagation_is_the_dense_one_where_unlisted_classes_are_even():
    known = np.arange(9) < 7
    classes = np.array([[0, 1, 2], [2, 0, 1], [1, 2, 0], [0, 2, 1]], np.int32)
    masses = rng().dirichlet(np.ones(5), 4).astype(np.float32)
    prior = Chances(classes, masses[:, :3], masses[:, 4], known)
    pairs = Pairs.of([(0, 1, True, 0), (1, 2, False, 0), (2, 3, True, 1), (3, 0, True, 1)])
    sets = OneOf.of([(0, [1], 0), (2, [0, 2], 1)]), NotClasses.of([(3, [1], 0)])
    evidence = Evidence([pairs, *sets])
    rates = estimate_rates(evidence.all_sources())
    whole, few = AnswerGraph(evidence, 9), SparseGraph(evidence, np.arange(4), prior)
    whole.propagate(prior.dense(), rates, 3)
    few.propagate(rates, 3)
    assert np.allclose(few.posterior().dense(), whole.posterior(prior.dense()), atol=1e-5)
    for (_, found), (_, wanted) in zip(
        few.judge(rates), whole.judge(prior.dense(), rates), strict=True
    ):
        assert np.allclose(found, wanted, atol=1e-5)


def test_a_sparse_fit_is_as_good_as_the_dense_one(sparse):
    result = learn()
    assert result.chances.listed.shape == (COUNT, WIDTH)
    assert result.belief.shape == (COUNT, CLASSES)
    assert np.allclose(result.belief.sum(axis=1), 1, atol=1e-4)
    assert np.mean(result.label == TRUTH) >= np.mean(REFERENCE.label == TRUTH) - 0.01 > 0.9
    assert np.mean(result.model.probabilities(FEATURES).argmax(axis=1) == TRUTH) > 0.95
    assert np.mean(result.state == REFERENCE.state) > 0.98


def test_a_sparse_fit_finds_a_wrong_answer(sparse):
    result = learn(pairs=[*PAIRS, (400, 7, True, 0)])
    assert result.wrong[0][-1] > 0.5 > np.quantile(result.wrong[0], 0.98)
    assert result.label[400] == TRUTH[400]


@pytest.mark.parametrize("start", ["large", "sparse"])
def test_a_round_from_the_last_agrees_with_a_fit_from_nothing(request, start):
    request.getfixturevalue(start)
    memory = Memory.from_arrays(learn(pairs=PAIRS[:-30]).memory.arrays())
    result = learn(memory=memory)
    assert not result.from_nothing
    assert np.mean(result.label == REFERENCE.label) > 0.98
    assert np.mean(result.state == REFERENCE.state) > 0.98
    assert np.abs(result.wrong[0] - REFERENCE.wrong[0]).mean() < 0.02
    assert np.mean(result.model.probabilities(FEATURES).argmax(axis=1) == TRUTH) > 0.95


def test_an_undone_answer_is_forgotten(large):
    before = learn(labels=[*LABELS, (500, [3], 0), (500, [3], 1), (500, [3], 2)])
    after = learn(memory=before.memory)
    assert (before.label[500], before.state[500]) == (3, State.ANSWERED)
    assert (after.from_nothing, after.label[500], after.state[500]) == (False, 20, State.PREDICTED)


def test_a_round_from_the_last_takes_in_new_images_and_a_new_class(sparse):
    last = CLASSES - 1
    pairs = [pair for pair in PAIRS if last not in (TRUTH[pair[0]], pair[1])]
    pool = Pool.build(FEATURES[:560], rng())
    memory = learn(LABELS[:last], pairs, last, pool).memory
    labels = LABELS + true_labels(TRUTH, [last + CLASSES, last + 2 * CLASSES])
    result = learn(labels, pairs, pool=pool.extended(FEATURES, rng()), memory=memory)
    assert not result.from_nothing
    assert np.mean(result.label[560:] == TRUTH[560:]) > 0.9
    assert np.mean(result.label[last::CLASSES] == last) > 0.8
    assert result.model.probabilities(FEATURES[[last]]).argmax() == last


def test_much_change_or_a_lost_class_starts_from_nothing(large):
    assert learn(memory=learn(pairs=PAIRS[:150]).memory).from_nothing
    assert learn(labels=LABELS[1:], memory=learn().memory).from_nothing
    memory, starts = learn(pairs=PAIRS[:180]).memory, []
    for count in (200, 215, 230, 245):
        result = learn(pairs=PAIRS[:count], memory=memory)
        memory, starts = result.memory, [*starts, result.from_nothing]
    assert starts == [False, False, True, False]


def test_a_small_project_keeps_no_memory():
    assert REFERENCE.memory is None


def test_sparse_names_label_a_pool_with_no_answers_and_are_remembered(sparse):
    hints = (4 * np.eye(CLASSES)[TRUTH] + rng().normal(size=(COUNT, CLASSES))).astype(np.float32)
    cold = learn([], [], hints=hints)
    assert np.mean(cold.label == TRUTH) > 0.9
    assert cold.name_doubt.all()
    assert plan(cold, Rules(), count=4, rng=rng()).questions[0].reason == "discovery"
    again = learn([], [], hints=hints, memory=Memory.from_arrays(cold.memory.arrays()))
    assert not again.from_nothing
    assert np.mean(again.label == cold.label) > 0.95
    assert learn(hints=np.roll(hints, 1, axis=1)).memory.names is None


@pytest.mark.parametrize("kinds", [["pair"], ["grid", "label"]])
@pytest.mark.parametrize("answers", [(), ([], [])])
def test_a_sparse_fit_can_be_planned_from(sparse, kinds, answers):
    questions = plan(learn(*answers), Rules(kinds), count=10, rng=rng()).questions
    assert len(questions) == 10


def test_unnamed_classes_have_no_limit():
    groups = 520
    points = np.repeat(np.eye(groups, dtype=np.float32), 4, axis=0)
    pairs = [(row - 1, row, True, 0) for row in range(len(points)) if row % 4]
    assert len(find_anchors(points, Evidence([Pairs.of(pairs)]), 0)) == groups


def test_among_many_pairs_the_same_classes_are_founded(monkeypatch):
    denials = [(39, row, False, 0) for row in range(39)]
    pairs = [pair for pair in PAIRS if 39 not in (TRUTH[pair[0]], pair[1])]
    evidence = Evidence([Pairs.of([*pairs, *denials, (39, 79, True, 0)]), OneOf.of(LABELS[:39])])
    assert find_anchors(POOL.points, evidence, 39).tolist() == [39]
    monkeypatch.setattr(clusters, "MANY_PAIRS", 0)
    assert find_anchors(POOL.points, evidence, 39).tolist() == [39]
