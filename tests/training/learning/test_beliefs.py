import itertools

import numpy as np

from tests.blobs import rng
from training.evidence import ErrorRates, Evidence, OneOf, Pairs
from training.learning.beliefs import AnswerGraph


def test_beliefs_on_a_tree_equal_the_sum_over_every_labelling():
    rates = ErrorRates(np.array([0.1]), np.array([0.05]), np.array([0.2]))
    pairs = [(0, 1, True, 0), (1, 2, False, 0), (1, 3, True, 0)]
    prior = rng().dirichlet(np.ones(3), 4).astype(np.float32)
    exact = np.zeros((4, 3))
    for classes in itertools.product(range(3), repeat=4):
        weight = prior[range(4), classes].prod() * (0.8 if classes[0] == 2 else 0.1)
        for first, second, same, _ in pairs:
            says_same = 0.9 if classes[first] == classes[second] else 0.05
            weight *= says_same if same else 1 - says_same
        exact[range(4), classes] += weight

    graph = AnswerGraph(Evidence([Pairs.of(pairs), OneOf.of([(0, [2], 0)])]), 3)
    graph.propagate(prior, rates, sweeps=5)

    assert np.allclose(graph.posterior(prior), exact / exact[0].sum(), atol=1e-5)
