"""Beliefs and error rates by EM: the answers teach the looks, and the looks weigh the answers."""

from dataclasses import dataclass

import numpy as np

from training.evidence import Answers, ErrorRates, Evidence
from training.learning.appearance import linear_view, neighbour_view
from training.learning.arrays import shares, softmax, unit
from training.learning.beliefs import AnswerGraph
from training.learning.calibration import calibrate
from training.learning.pool import Pool
from training.learning.reliability import estimate_rates

PASSES = 3
SWEEPS = 3
RATE_STEPS = 2
USUAL_WEIGHTS = (6.0, 0.5)
FIRST_SHARPNESS = 6.0
SURENESS = 0.0


@dataclass(frozen=True, eq=False)
class Inference:
    """`prior` [N, K] is from looks alone; `graph` holds what the answers add at `graph.rows`."""

    prior: np.ndarray
    graph: AnswerGraph
    rates: ErrorRates
    known: np.ndarray

    def belief(self) -> np.ndarray:
        """[N, K] from looks and answers together."""
        belief = self.prior.copy()
        belief[self.graph.rows] = self.graph.posterior(self.prior[self.graph.rows])
        return belief

    def judged(self) -> list[tuple[Answers, np.ndarray]]:
        """The answers that counted, with the chance that each is wrong."""
        return self.graph.judge(self.prior[self.graph.rows], self.rates)


def infer(pool: Pool, evidence: Evidence, classes: int, rng: np.random.Generator) -> Inference:
    """Infer over `classes` columns, from evidence that is already free of repeats."""
    graph, sources = AnswerGraph(evidence, classes), evidence.all_sources()
    rates, rows = estimate_rates(sources), graph.rows
    known = _exemplified(evidence, classes)
    if not known.any():
        prior = np.full((len(pool), classes), 1 / classes, dtype=np.float32)
        graph.propagate(prior[rows], rates, SWEEPS)
        return Inference(prior, graph, rates, known)
    labels = evidence.labels()
    graph.propagate(np.full((len(rows), classes), 1 / classes, dtype=np.float32), rates, 1)
    prior = _first_prior(pool, graph, labels, known)
    for _ in range(PASSES):
        graph.propagate(prior[rows], rates, SWEEPS)
        prior = _learned_prior(pool, graph, graph.posterior(prior[rows]), labels, known, rng)
        for _ in range(RATE_STEPS):
            graph.propagate(prior[rows], rates, 1)
            rates = estimate_rates(sources, graph.judge(prior[rows], rates))
    graph.propagate(prior[rows], rates, 1)
    return Inference(prior, graph, rates, known)


def sureness(belief: np.ndarray) -> np.ndarray:
    """[n, K] beliefs as training targets: a vague one counts for little."""
    return belief * belief.max(axis=1, keepdims=True) ** SURENESS


def _exemplified(evidence: Evidence, classes: int) -> np.ndarray:
    known = np.zeros(classes, dtype=bool)
    known[evidence.labels()[:, 1]] = True
    return known


def _first_prior(
    pool: Pool, graph: AnswerGraph, labels: np.ndarray, known: np.ndarray
) -> np.ndarray:
    """A start, from the mean of the images that the answers alone place in each class."""
    points = pool.points[graph.rows]
    votes = graph.log_likelihood - np.median(graph.log_likelihood, axis=1, keepdims=True)
    means = unit(votes.clip(0, 3).T @ points)
    scores = FIRST_SHARPNESS * pool.points @ means[known].T
    return _with_room(softmax(scores), labels, known, np.ones(len(known)))


def _learned_prior(
    pool: Pool,
    graph: AnswerGraph,
    belief: np.ndarray,
    labels: np.ndarray,
    known: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    rows, targets = graph.rows, sureness(belief)[:, known]
    views = np.stack(
        [linear_view(pool.points, rows, targets), neighbour_view(pool, rows, targets, rng)]
    )
    likelihood = softmax(graph.log_likelihood)
    examples = belief.sum(axis=0)
    floor = likelihood @ np.where(known, _first_example_floor(examples), 0.02) + 1e-6
    weights = calibrate(views[:, rows], likelihood[:, known], floor, np.array(USUAL_WEIGHTS))
    return _with_room(softmax(np.tensordot(weights, views, 1)), labels, known, examples)


def _first_example_floor(examples: np.ndarray) -> np.ndarray:
    return (0.5 / len(examples) / np.maximum(examples, 1) ** 2).astype(np.float32)


def _with_room(
    chances: np.ndarray, labels: np.ndarray, known: np.ndarray, examples: np.ndarray
) -> np.ndarray:
    """[N, K] chances over the known classes, with room left for classes barely seen or unseen."""
    prior = np.zeros((len(chances), len(known)), dtype=np.float32)
    prior[:, known] = chances + 1e-3 / len(known)
    if not known.all():
        # Good-Turing: the next image is new about as often as classes have been seen just once.
        novelty = (1 + np.sum(examples[known] < 1.5)) / (2 + examples[known].sum())
        prior[:, ~known] = min(novelty, 0.5) / np.sum(~known)
    # Left out, a class's only example looks like nothing; that is no reason to doubt its label.
    prior[labels[:, 0]] += _first_example_floor(examples)
    return shares(prior)
