from dataclasses import replace

import cvxpy as cp
import numpy as np
import pytest

from training.grrm import schemes
from training.grrm.problem import Space, entropy
from training.grrm.rules import most_probable, weighted_svm
from training.grrm.solver import solve
from training.grrm.transformations import Kernel, symmetric_noise


def reference(space, sources, weights, regularisation):
    """Equation 10 as the paper writes it, with dense matrices."""
    q = cp.Variable(space.shape, nonneg=True)
    flat = cp.vec(q, order="C")
    constraints = [cp.sum(q) == 1]
    if space.marginal is not None:
        constraints.append(cp.sum(q, axis=1) == space.marginal)
    objective = -regularisation * (1 - cp.sum(cp.max(q, axis=1)))
    for source, weight in zip(sources, weights, strict=True):
        test = source.test_to_bridge.matrix()
        training = np.eye(test.shape[1])
        if source.training_to_bridge:
            training = source.training_to_bridge.matrix()
        constraints.append(flat @ test == cp.Variable(len(training), nonneg=True) @ training)
        t = np.kron(source.statistic, np.eye(test.shape[1] // len(source.statistic)))
        objective += weight * cp.norm((flat @ test - source.empirical.ravel() @ training) @ t)
    return cp.Problem(cp.Minimize(objective), constraints).solve(solver=cp.CLARABEL)


@pytest.fixture
def samples():
    rng = np.random.default_rng(0)
    y = np.arange(18) % 3
    x = rng.normal(size=(18, 2)) + 2 * np.eye(3)[y, :2]
    return Space.of_samples(x, 3), x, y


@pytest.mark.parametrize("regularisation", [0.05, 0.5])
def test_equation_6_matches_cvxpy(samples, regularisation):
    space, x, y = samples
    sources = [schemes.noisy_labels(space, x, y, symmetric_noise(3, 0.2))]
    solution = solve(space, sources, regularisation, tolerance=1e-6)
    assert solution.converged
    expected = reference(space, sources, [1], regularisation)
    assert solution.objective == pytest.approx(expected, abs=2e-6)
    assert solution.distribution.min() >= 0
    assert np.allclose(solution.distribution.sum(axis=1), space.marginal)


@pytest.mark.parametrize("free_marginal", [False, True])
def test_equation_10_matches_cvxpy(samples, free_marginal):
    space, x, y = samples
    space = replace(space, marginal=None) if free_marginal else space
    sources = [
        schemes.standard(space, x[:4], y[:4]),
        schemes.noisy_labels(space, x[4:13], y[4:13], symmetric_noise(3, 0.3)),
        schemes.missing_features(space, x[13:17], y[13:17], [0]),
        schemes.unlabelled(space, x[17:]),
    ]
    expected = reference(space, sources, np.array([2, 3, 2, 1]) / 8, 0.1)
    assert solve(space, sources, 0.1).objective == pytest.approx(expected, abs=2e-5)
    expected = reference(space, sources, [3, 1, 1, 2], 0.1)
    solution = solve(space, sources, 0.1, weights=[3, 1, 1, 2])
    assert solution.objective == pytest.approx(expected, abs=2e-5)


def test_the_solution_stays_in_the_feasible_set():
    space = Space(np.array([[-1.0], [0.0], [2.0]]), 2)
    blur = Kernel([[0.6, 0.3, 0.1], [0.2, 0.6, 0.2], [0.1, 0.3, 0.6]])
    source = schemes.features_corrupted_at_test(space, space.points, np.array([0, 0, 1]), blur)
    solution = solve(space, [source], 0.3, tolerance=1e-6)
    assert solution.objective == pytest.approx(reference(space, [source], [1], 0.3), abs=1e-5)
    assert np.linalg.solve(blur.matrix().T, solution.distribution).min() > -1e-4
    blurred = replace(source, empirical=blur.push(source.empirical), training_to_bridge=None)
    assert solve(space, [blurred], 0.3).objective < solution.objective - 1e-3


def test_more_regularisation_gives_more_entropy(samples):
    space, x, y = samples
    sources = [schemes.standard(space, x, y)]
    low, middle, high = (entropy(solve(space, sources, r).distribution) for r in (0.01, 0.8, 10))
    assert low < middle < high == pytest.approx(2 / 3, abs=1e-4)


def test_the_svm_and_the_dual_both_give_a_linear_rule():
    x, y = np.array([[-2.0], [-1.0], [1.0], [2.0]]), np.array([0, 0, 1, 1])
    space = Space.of_samples(x, 2)
    solution = solve(space, [schemes.standard(space, x, y)], 0.1)
    unseen = np.array([[-3.0], [-0.5], [0.5], [3.0]])
    assert weighted_svm(space, solution.distribution).predict(unseen).tolist() == [0, 0, 1, 1]
    assert (space.statistic(unseen) @ solution.coefficients[0]).argmax(1).tolist() == [0, 0, 1, 1]


def test_ties_go_to_the_commoner_label():
    assert most_probable(np.array([[0.1001, 0.1], [0, 0], [0.2, 0.1], [0, 0.5]])).tolist() == [
        *(1, 1, 0, 1)
    ]


def test_running_out_of_steps_is_reported(samples):
    space, x, y = samples
    solution = solve(space, [schemes.standard(space, x, y)], 0.05, max_steps=3)
    assert (solution.converged, solution.steps) == (False, 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s, x, y: solve(s, [], 1), "at least one source"),
        (lambda s, x, y: solve(s, [schemes.standard(s, x, y)], 0), "positive number"),
        (lambda s, x, y: solve(s, [schemes.standard(s, x, y)], 1, weights=[1, 1]), "one positive"),
        (lambda s, x, y: solve(Space(x, 2), [schemes.standard(s, x, y)], 1), "another space"),
        (lambda s, x, y: schemes.standard(s, x + 1, y), "not a point"),
        (lambda s, x, y: schemes.standard(s, x, y - 1), "from 0 to 2"),
        (lambda s, x, y: schemes.standard(s, x, y[1:]), "one label for each"),
        (lambda s, x, y: Space(x * np.nan, 2), "finite"),
        (lambda s, x, y: Space(x, 2, np.ones(len(x))), "summing to 1"),
    ],
)
def test_bad_input_is_explained(samples, call, message):
    with pytest.raises(ValueError, match=message):
        call(*samples)
