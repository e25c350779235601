"""The quick round, from evidence to a `Fit`."""

from dataclasses import dataclass, replace

import numpy as np

from training.evidence import ErrorRates, Evidence, OneOf, Pairs, Source
from training.heads import HEADS
from training.learning.arrays import in_chunks
from training.learning.calibration import calibrate_pairs
from training.learning.chances import WIDTH, Chances
from training.learning.groups import find_groups
from training.learning.head import Head
from training.learning.inference import Inference, infer
from training.learning.memory import Memory, count_mentions
from training.learning.model import QuickModel, pair_clues
from training.learning.names import Names
from training.learning.pool import Pool
from training.learning.result import Fit
from training.learning.sparse_inference import SparseLearner
from training.learning.sparse_names import SparseNames
from training.learning.training_set import CALIBRATION_ROWS, TrainingSet
from training.learning.unnamed import find_anchors
from training.learning.unusable import chance_unusable

SPARE_CLASSES = 3  # empty columns, so that two novel images may be alike or not
# A cell is one image's belief in one class. Up to these, a fit from nothing takes about a second.
SMALL_POOL, SMALL_CELLS = 12_000, 1_200_000
MOST_DENSE_CLASSES, MOST_DENSE_CELLS = 256, 12_000_000


def fit(
    features: Pool | np.ndarray,
    evidence: Evidence,
    class_count: int,
    *,
    rng: np.random.Generator,
    head: str = "marginal",
    new_classes: bool = False,
    memory: Memory | None = None,
) -> Fit:
    """Learn from `evidence` about a pool, given as raw features [N, D] or as a kept `Pool`.

    `new_classes` says that classes may exist beyond the `class_count` named ones. `memory` is an
    earlier fit's, to start from if little has changed. Images and classes may have been added at
    the end since, and the answers may be any.
    """
    if head not in ("marginal", *HEADS):
        raise ValueError(f"The head is one of marginal, {', '.join(HEADS)}: {head}.")
    pool = features if isinstance(features, Pool) else Pool.build(features, rng)
    evidence.check(len(pool), class_count)
    round_ = _Round(pool, evidence, class_count, new_classes or class_count == 0, head, rng)
    return (memory and round_.from_last(memory)) or round_.from_nothing()


def _is_dense(images: int, classes: int) -> bool:
    few = classes <= MOST_DENSE_CLASSES and images * classes <= MOST_DENSE_CELLS
    return few or classes <= WIDTH or images * classes <= SMALL_CELLS


@dataclass(eq=False)
class _Round:
    pool: Pool
    evidence: Evidence
    class_count: int
    new_classes: bool
    head: str
    rng: np.random.Generator

    def __post_init__(self) -> None:
        self._counts = [answers.counted() for answers in self.evidence.answers]
        taken = [
            each.take(kept) for each, kept in zip(self.evidence.answers, self._counts, strict=True)
        ]
        self._counted = replace(self.evidence, answers=taken)
        self._exemplified = self._counted.exemplified(self.class_count)
        self._mentions = count_mentions(self._counted, len(self.pool))
        self._unusable = chance_unusable(self.pool, self.evidence)
        self._anchors = np.zeros(0, dtype=np.int64)
        if self.new_classes or not self._exemplified.all():
            self._anchors = find_anchors(self.pool.points, self._counted, self.class_count)

    def from_nothing(self) -> Fit:
        pool, anchors = self.pool, self._anchors
        if _is_dense(len(pool), self._columns(anchors)):
            guess = Names.weigh(pool, self._counted)
            anchors = guess.unclaimed(anchors) if guess else anchors
            inference = infer(pool, self._founded(anchors), self._columns(anchors), self.rng, guess)
            doubt = guess.doubt(inference.belief.listed) if guess else np.zeros(self.class_count)
            names = SparseNames.of(guess) if guess and self._is_large(anchors) else None
        else:
            names = SparseNames.weigh(pool, self._counted)
            learner, anchors = self._sparse_learner(names)
            inference = learner.from_nothing()
            doubt = self._doubt(names, inference)
        training_set = TrainingSet.choose(pool.points, inference, self._unusable < 0.5, self.rng)
        head, losses = training_set.train(self.head, self._counted.pairs(), self.rng)
        memory = self._memory(inference, anchors, names, head)
        return self._result(inference, anchors, doubt, head, losses, memory)

    def from_last(self, last: Memory) -> Fit | None:
        """None where too much has changed."""
        pool, mentions = self.pool, self._mentions
        if not last.serves(mentions) or self.class_count < last.class_count:
            return None
        names = last.names and last.names.grown(len(pool), self.class_count)
        learner, anchors = self._sparse_learner(names)
        prior = last.prior_for(learner.known, self.class_count, learner.placed)
        if prior is None:
            return None
        touched, stale, next_row = last.stale(pool, mentions)
        inference = learner.from_last(last, prior, stale)
        training_set = TrainingSet.choose(pool.points, inference, self._unusable < 0.5, self.rng)
        founders = learner.placed[last.anchors] - self.class_count
        alike = np.array_equal(learner.known, last.prior.known) and np.array_equal(
            founders, np.arange(len(anchors))
        )
        head, losses = training_set.train_on(
            self.head, last.head, touched if alike else None, self.rng
        )
        if memory := self._memory(inference, anchors, names, head):
            memory = replace(
                memory, changed=last.changed + last.change_to(mentions), next_row=next_row
            )
        fitted = self._result(
            inference, anchors, self._doubt(names, inference), head, losses, memory
        )
        return replace(fitted, from_nothing=False)

    def _columns(self, anchors: np.ndarray) -> int:
        return self.class_count + len(anchors) + SPARE_CLASSES * self.new_classes

    def _is_large(self, anchors: np.ndarray) -> bool:
        return len(self.pool) > SMALL_POOL or len(self.pool) * self._columns(anchors) > SMALL_CELLS

    def _founded(self, anchors: np.ndarray) -> Evidence:
        """The evidence, plus an exact label for the founding image of each unnamed class."""
        counted, sources = self._counted, self._counted.all_sources()
        if not len(anchors):
            return counted
        founding = OneOf.of(
            (row, [self.class_count + n], len(sources)) for n, row in enumerate(anchors)
        )
        answers, sources = [*counted.answers, founding], [*sources, Source(error_rate=0)]
        return replace(counted, answers=answers, sources=sources)

    def _sparse_learner(self, names: SparseNames | None) -> tuple[SparseLearner, np.ndarray]:
        anchors = names.unclaimed(self._anchors, self._exemplified) if names else self._anchors
        evidence = self._founded(anchors)
        known = evidence.exemplified(self._columns(anchors))
        if names:
            known[: self.class_count] |= names.read
        return SparseLearner(self.pool, evidence, known, names, self.rng), anchors

    def _doubt(self, names: SparseNames | None, inference: Inference) -> np.ndarray:
        if not names or self._exemplified.all():
            return np.zeros(self.class_count)
        return names.doubt(inference.belief.matrix(0.01), self._exemplified)

    def _memory(
        self, inference: Inference, anchors: np.ndarray, names: SparseNames | None, head: Head
    ) -> Memory | None:
        prior, rates, weights = inference.prior, inference.rates, inference.weights
        if not self._is_large(anchors) or not prior.known.any():
            return None
        prior = Chances.likeliest(prior.listed, prior.known) if prior.is_whole else prior
        return Memory(
            prior,
            anchors,
            self.class_count,
            self._mentions,
            rates,
            weights,
            names,
            head,
            inference.evening,
        )

    def _result(
        self,
        inference: Inference,
        anchors: np.ndarray,
        name_doubt: np.ndarray,
        head: Head,
        losses: list[float],
        memory: Memory | None,
    ) -> Fit:
        belief = inference.belief
        group, state = find_groups(
            belief.best, len(belief.known), inference.judged, self.class_count
        )
        fixed, metric = self.pool.feature_map, head.metric
        learned = (fixed.projection @ metric, fixed.offset @ metric, head.weight, head.bias)
        same_weights = _same_weights(self.pool, self._counted.pairs(), inference.prior, head)
        return Fit(
            model=QuickModel(
                fixed.mean, fixed.basis, fixed.landmarks, *learned, self.class_count, same_weights
            ),
            head=head,
            pool=self.pool,
            evidence=self.evidence,
            new_classes=self.new_classes,
            chances=belief,
            name_doubt=name_doubt,
            anchors=anchors,
            state=state,
            group=group,
            unusable=self._unusable,
            rates=inference.rates.first(len(self.evidence.all_sources())),
            wrong=self._chances_wrong(inference),
            losses=losses,
            memory=memory,
        )

    def _chances_wrong(self, inference: Inference) -> tuple[np.ndarray, ...]:
        verdicts, belief = iter(inference.judged), inference.belief
        even = ErrorRates(*np.full((3, len(inference.rates.same)), 0.5))
        chances = []
        for answers, counted in zip(self.evidence.answers, self._counts, strict=True):
            wrong = np.zeros(len(answers))
            if counted.any():
                wrong[counted] = next(verdicts)[1]
            # A repeat adds no likelihood: at even odds, the beliefs alone judge it.
            for part in in_chunks(np.flatnonzero(~counted), len(belief.known)):
                repeats = answers.take(part)
                ends = belief.take(repeats.images.ravel()).dense()
                wrong[part] = repeats.chance_wrong(ends.reshape(*repeats.images.shape, -1), even)
            chances.append(wrong)
        return tuple(chances)


def _same_weights(pool: Pool, pairs: Pairs, prior: Chances, head: Head) -> tuple[float, ...]:
    recent = pairs.take(np.arange(len(pairs))[-CALIBRATION_ROWS:])
    first, second = (head.project(pool.points[rows]) for rows in recent.images.T)
    agreement = prior.take(recent.images[:, 0]).agreement(prior.take(recent.images[:, 1]))
    return calibrate_pairs(pair_clues(first, second, agreement), recent.same)
