"""The EM of `inference.py` on sparse beliefs: from nothing, or one step on from the last round."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from training.constants import PASSES
from training.evidence import ErrorRates, Evidence, NotClasses, OneOf
from training.learning.arrays import scaled_rows, table, top_of_rows
from training.learning.chances import Chances
from training.learning.clusters import placed_by_answers
from training.learning.dominance import asked_about, dominant_frequency
from training.learning.inference import MANY_IMAGES, RATE_STEPS, SWEEPS, Inference
from training.learning.memory import Memory
from training.learning.pool import Pool
from training.learning.reliability import estimate_rates
from training.learning.sparse_appearance import Appearance
from training.learning.sparse_beliefs import SparseGraph
from training.learning.sparse_names import NameView, SparseNames, stand_ins

LEAST_TARGET = 0.02
SUGGESTED = 4
LEAST_STAND_IN = 0.05
LEAST_WATCHED, WATCHED_A_CLASS = 10_000, 10  # images, to find stand-ins among and to even by


@dataclass(eq=False)
class SparseLearner:
    """For evidence that is free of repeats, over the classes of `known` [K]."""

    pool: Pool
    evidence: Evidence
    known: np.ndarray
    names: SparseNames | None
    rng: np.random.Generator

    def __post_init__(self) -> None:
        evidence, self._shape = self.evidence, (len(self.pool), len(self.known))
        self._rows, self._sources = evidence.mentioned(), evidence.all_sources()
        self._pairs, labels = evidence.pairs(), evidence.labels()
        self._labelled = np.bincount(labels[:, 0], minlength=len(self.pool)) > 0
        self._label_counts = np.bincount(labels[:, 1], minlength=len(self.known))
        self.placed = placed = placed_by_answers(evidence, *self._shape)
        rows = np.flatnonzero(placed >= 0)
        self._votes = table(rows, placed[rows], 1, self._shape)
        self._named = NameView(self.names, self._votes) if self.names else None
        self._frequency = self._dominance() if self.known.any() else None

    def from_nothing(self) -> Inference:
        prior, rates = Chances.blank(len(self.pool), self.known), estimate_rates(self._sources)
        if not self.known.any():
            return self._result(prior, *self._weigh(prior.take(self._rows), rates), None)
        watched, examples, guesses = self._rows, self._votes.sum(axis=0), None
        if self.names:
            guesses = self.names.chances.copy()
            guesses.resize(self._shape)
            guesses.data *= examples[guesses.indices] == 0  # A name gives way to an example.
            watched = np.union1d(watched, self._sample())
        appearance = self._appearance(self._votes, examples, guesses)
        self._even(appearance)
        for _ in range(PASSES - (len(self._rows) > MANY_IMAGES) if len(self._rows) else 0):
            prior = prior.with_rows(watched, self._prior(appearance, watched))
            graph, rates = self._weigh(prior.take(self._rows), rates)
            appearance = self._appearance_after(graph, prior)
            appearance.calibrate(graph, self.rng)
            self._even(appearance)
        prior = self._prior(appearance, np.arange(len(self.pool)))
        return self._result(prior, *self._weigh(prior.take(self._rows), rates), appearance)

    def from_last(self, last: Memory, prior: Chances, stale: np.ndarray) -> Inference:
        """All the answers are weighed again, but only the `stale` rows are looked at again."""
        rates = estimate_rates(self._sources)
        rates = last.rates if len(last.rates.same) == len(rates.same) else rates
        graph, _ = self._weigh(prior.take(self._rows), rates, SWEEPS // 2, 0)
        appearance = self._appearance_after(graph, prior)
        if last.weights is None:  # The last fit was a dense one.
            if len(self._rows):
                appearance.calibrate(graph, self.rng)
            self._even(appearance)
        else:
            appearance.weights = last.weights
        if last.evening is not None and self._frequency is None:
            appearance.evening = np.pad(
                last.evening[: last.class_count], (0, len(self.known) - last.class_count)
            )
        prior = prior.with_rows(stale, self._prior(appearance, stale))
        graph, rates = self._weigh(prior.take(self._rows), rates, SWEEPS - 1, 1)
        return self._result(prior, graph, rates, appearance)

    def _sample(self) -> np.ndarray:
        count = max(LEAST_WATCHED, WATCHED_A_CLASS * len(self.known))
        return np.sort(self.rng.permutation(len(self.pool))[:count])

    def _even(self, appearance: Appearance) -> None:
        if self.names:  # Or a class swallows a look-alike that has fewer examples.
            appearance.even(self._sample())

    def _weigh(
        self, prior: Chances, rates: ErrorRates, sweeps: int = SWEEPS, rate_steps: int = RATE_STEPS
    ) -> tuple[SparseGraph, ErrorRates]:
        graph = SparseGraph(self.evidence, self._rows, prior.including(self._suggested(prior)))
        graph.propagate(rates, sweeps)
        for _ in range(rate_steps):
            rates = estimate_rates(self._sources, graph.judge(rates))
            graph.propagate(rates, 1)
        return graph, rates

    def _suggested(self, prior: Chances) -> sparse.csr_array:
        """[E, K] the classes that the answers speak for, each with the least prior that it has."""
        same = np.searchsorted(self._rows, self._pairs.images[self._pairs.same])
        image, other = np.concatenate([same, same[:, ::-1]]).T
        placed = self.placed[self._rows]
        theirs = np.where(placed >= 0, placed, prior.best)[other]
        shape, known = (len(self._rows), len(self.known)), self.known
        votes = table(image[known[theirs]], theirs[known[theirs]], 1, shape)
        for answers in self.evidence.answers:
            if isinstance(answers, OneOf):
                which, classes = answers.classes.nonzero()
                which, classes = which[known[classes]], classes[known[classes]]
                votes += table(
                    np.searchsorted(self._rows, answers.images[which, 0]), classes, 1e3, shape
                )
        votes = top_of_rows(votes, SUGGESTED)
        first_example = 0.5 / np.maximum(self._label_counts[votes.indices], 1) ** 2
        votes.data[:] = (1e-3 + first_example * (votes.data >= 1e3)) / len(known)
        return votes

    def _prior(self, appearance: Appearance, rows: np.ndarray) -> Chances:
        different = self._pairs.images[~self._pairs.same]
        image, other = np.concatenate([different, different[:, ::-1]]).T
        placed = self.placed[other] >= 0
        denied = table(image[placed], self.placed[other[placed]], 1, self._shape)
        for answers in self.evidence.answers:
            if isinstance(answers, NotClasses):
                which, classes = answers.classes.nonzero()
                denied += table(answers.images[which, 0], classes, 1, self._shape)
        return appearance.prior(rows, self._labelled, denied)

    def _appearance_after(self, graph: SparseGraph, prior: Chances) -> Appearance:
        belief = graph.posterior()
        examples = (
            belief.matrix().sum(axis=0) + ~self.known * belief.novelty.sum() / belief.unlisted[1]
        )
        taught = scaled_rows(belief.matrix(LEAST_TARGET), graph.telling()).tocoo()
        targets = table(self._rows[taught.row], taught.col, taught.data, self._shape)
        return self._appearance(
            targets, examples, prior.matrix(LEAST_STAND_IN) if self.names else None
        )

    def _appearance(
        self, targets: sparse.csr_array, examples: np.ndarray, guesses: sparse.csr_array | None
    ) -> Appearance:
        targets = targets if guesses is None else targets + stand_ins(guesses, self._rows)
        return Appearance(self.pool, targets, self.known, examples, self._frequency, self._named)

    def _dominance(self) -> np.ndarray | None:
        placed = self.placed[np.unique(asked_about(self.evidence))]
        counts = np.bincount(placed[placed >= 0], minlength=len(self.known))
        frequency = dominant_frequency(1 + counts[self.known].astype(np.float32))
        if frequency is None and self.names:
            guessed = self.names.chances.sum(axis=0)
            guessed = np.pad(guessed, (0, len(self.known) - len(guessed)))
            return dominant_frequency(1 + guessed[self.known])
        return frequency

    def _result(
        self, prior: Chances, graph: SparseGraph, rates: ErrorRates, appearance: Appearance | None
    ) -> Inference:
        learnt = (appearance.weights, appearance.evening) if appearance else (None, None)
        belief = prior.with_rows(self._rows, graph.posterior())
        judged = graph.judge(rates)
        return Inference(
            prior, belief, self._rows, graph.log_likelihood, rates, judged, self._frequency, *learnt
        )
