"""Beliefs and error rates by EM: the answers teach the appearance scores, which weigh them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from training.constants import PASSES, STAND_IN_WEIGHT, USUAL_WEIGHTS
from training.evidence import Answers, ErrorRates, Evidence
from training.learning.appearance import linear_view, neighbour_view
from training.learning.arrays import shares, softmax, unit
from training.learning.beliefs import AnswerGraph
from training.learning.calibration import calibrate
from training.learning.chances import Chances
from training.learning.dominance import dominant_frequency, log_frequency
from training.learning.names import Names, evened, stand_ins
from training.learning.pool import Pool
from training.learning.reliability import estimate_rates

MANY_IMAGES = 5000  # with this many answered, the first pass is already close and one is dropped
SWEEPS = 4
RATE_STEPS = 2
FIRST_SHARPNESS = 6.0
LEAST_NOVELTY = 0.02


@dataclass(frozen=True, eq=False)
class Inference:
    """`prior` is from appearance alone. The answers add to it at `rows`, which gives `belief`."""

    prior: Chances
    belief: Chances
    rows: np.ndarray
    log_likelihood: Callable[[np.ndarray], np.ndarray]
    """[n, K] of the answers, for some places in `rows`."""
    rates: ErrorRates
    judged: list[tuple[Answers, np.ndarray]]
    """Each non-empty set of answers, with the chance that each answer is wrong."""
    frequency: np.ndarray | None
    """The known classes' log frequency, where one of them dominates."""
    weights: np.ndarray | None = None
    """Of the views in `sparse_appearance.py`, where they gave the prior."""
    evening: np.ndarray | None = None
    """[K] their bias towards equal classes."""


def infer(
    pool: Pool,
    evidence: Evidence,
    classes: int,
    rng: np.random.Generator,
    names: Names | None = None,
) -> Inference:
    """Infer over `classes` columns, from evidence that is already free of repeats."""
    graph, sources = AnswerGraph(evidence, classes), evidence.all_sources()
    rates = estimate_rates(sources)
    rows, known = graph.rows, evidence.exemplified(classes)
    prior = np.full((len(pool), classes), 1 / classes, dtype=np.float32)
    # Labels go to the oddest images. A first prior taught by those alone can give a whole class
    # to its neighbour, and EM stays there, so the labels spread along the pairs beforehand.
    graph.propagate(prior[rows], rates, SWEEPS)
    exemplified, named = known.copy(), None
    if names:
        known[: len(names.standing_in)] |= names.standing_in
        named = names.view(rows, _placed_by_answers(graph) * exemplified)[:, known]
    frequency = log_frequency(evidence, known, rates) if known.any() else None
    if frequency is None and named is not None:
        frequency = dominant_frequency(1 + softmax(named).sum(axis=0))
    if known.any():
        appearance = _Appearance(pool, graph, known, evidence.labels()[:, 0], frequency, named)
        prior = appearance.first_prior(exemplified[known])
        for _ in range(PASSES - (len(rows) > MANY_IMAGES) if len(rows) else 0):
            graph.propagate(prior[rows], rates, SWEEPS)
            prior = appearance.learned_prior(prior, rng)
            for _ in range(RATE_STEPS):
                graph.propagate(prior[rows], rates, 1)
                judged = graph.judge(prior[rows], rates)
                rates = estimate_rates(sources, judged)
    graph.propagate(prior[rows], rates, 1)
    belief = prior.copy()
    belief[rows] = graph.posterior(prior[rows])
    both = Chances.whole(prior, known), Chances.whole(belief, known)
    judged = graph.judge(prior[rows], rates)
    return Inference(*both, rows, graph.log_likelihood.__getitem__, rates, judged, frequency)


def _placed_by_answers(graph: AnswerGraph) -> np.ndarray:
    """[E, K] the belief in an image's likeliest class by the answers alone, where that is firm."""
    belief = softmax(graph.log_likelihood)
    return belief * (belief > 0.6)


@dataclass(frozen=True, eq=False)
class _Appearance:
    """Priors [N, K] from the images' appearance, taught by the present state of `graph`."""

    pool: Pool
    graph: AnswerGraph
    known: np.ndarray
    labelled: np.ndarray
    frequency: np.ndarray | None
    named: np.ndarray | None
    """[N, known] what the class names say."""

    def first_prior(self, exemplified: np.ndarray) -> np.ndarray:
        """From the mean of the images that the answers alone place in each class."""
        votes = self.graph.log_likelihood
        votes = (votes - np.median(votes, axis=1, keepdims=True)).clip(0, 3)[:, self.known]
        means = unit((votes * exemplified).T @ self.pool.points[self.graph.rows])
        logits = self.pool.points @ (FIRST_SHARPNESS * means.T)
        if self.named is not None:
            logits += self.named  # It has a frequency of its own.
        elif self.frequency is not None:
            logits += self.frequency
        return self._prior(logits, np.ones(len(self.known)))

    def learned_prior(self, last: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """From two held-out views, weighted by how well they foretell the answers."""
        rows, known = self.graph.rows, self.known
        belief = self.graph.posterior(last[rows])
        targets, examples = belief[:, known], belief.sum(axis=0)
        likelihood = softmax(self.graph.log_likelihood)
        taught, targets = rows, targets * _how_telling(likelihood, belief, last[rows])[:, None]
        if self.named is not None:
            extra, guesses = stand_ins(last[:, known], rows)
            taught, targets = np.append(rows, extra), np.vstack([targets, guesses])
        linear = linear_view(self.pool.points, taught, targets)
        near = neighbour_view(self.pool, taught, targets / np.maximum(targets.sum(axis=0), 1), rng)
        floor = likelihood @ np.where(known, first_example_floor(examples), 0.02) + 1e-6
        every = (linear, near, self.frequency, self.named)
        views = [np.broadcast_to(view, linear.shape) for view in every if view is not None]
        usual = np.array(USUAL_WEIGHTS)[[view is not None for view in every]]
        weights = calibrate(np.stack([v[rows] for v in views]), likelihood[:, known], floor, usual)
        return self._prior(reduce(np.add, map(np.multiply, weights, views)), examples)

    def _prior(self, logits: np.ndarray, examples: np.ndarray) -> np.ndarray:
        """Chances from `logits` of the known classes, with room for those barely or never seen."""
        known = self.known
        if self.named is not None and self.frequency is None:
            logits = evened(logits)  # Or a class swallows a look-alike that has fewer examples.
        prior = softmax(logits) + np.float32(1e-3 / len(known))
        if not known.all():
            seen = examples[known] + STAND_IN_WEIGHT * (self.named is not None)
            best = logits.max(axis=1)
            novelty = chance_novel(best - np.median(best), seen, examples[~known].sum())[:, None]
            chances, prior = prior, np.repeat(novelty / np.float32(np.sum(~known)), len(known), 1)
            prior[:, known] = chances * (1 - novelty)
        # Left out, a class's only example looks like nothing: no reason to doubt its label.
        prior[self.labelled] += first_example_floor(examples)
        return shares(prior)


def _how_telling(likelihood: np.ndarray, belief: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """[E] in 0..1: how far the answers settle each image's class, or move the belief in it.

    An expected "different" leaves an image with the model's own guess. At full weight, thousands
    of those drown the few answers that say something, and EM all but stands still.
    """
    settled = likelihood.max(axis=1) - 1 / likelihood.shape[1]
    return (2 * np.maximum(settled, np.abs(belief - prior).sum(axis=1) / 2)).clip(0.05, 1)


def chance_novel(lead: np.ndarray, examples: np.ndarray, unplaced: float) -> np.ndarray:
    """[N] the chance of a class not yet seen, from the `lead` of each best logit over the usual."""
    # Good-Turing: the next image is new about as often as classes have been seen just once.
    # Images that the answers already keep out of every known class count as such sightings.
    sightings = 1 + np.sum(examples < 1.5) + unplaced
    usual = np.clip(sightings / (2 + examples.sum() + unplaced), LEAST_NOVELTY, 0.5)
    odds = usual / (1 - usual) * np.exp(np.clip(-lead / 2, -2, 3))
    return (odds / (1 + odds)).astype(np.float32)


def first_example_floor(examples: np.ndarray) -> np.ndarray:
    return (0.5 / len(examples) / np.maximum(examples, 1) ** 2).astype(np.float32)
