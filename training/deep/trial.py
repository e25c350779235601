"""Whether another backbone beats the present one."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from training.deep.known_pairs import KnownPairs
from training.deep.pairs import Indices
from training.evidence import Answers, ClassSets, Evidence, Pairs
from training.learning import Fit, QuickModel

QuickRound = Callable[[np.ndarray, Evidence], Fit]

LEAST_SAMPLE = 3000  # Unanswered images fill a sample up to this, as the quick round uses them too.
LEAST_VALIDATION_ANSWERS = 2  # With fewer, no candidate could pass `Verdict.wins`.


class NotEnoughAnswers(ValueError):
    """A deep round has nothing to learn from, or nothing to be judged by."""


@dataclass(frozen=True)
class Verdict:
    """How many of the same validation answers each model agrees with."""

    answer_count: int
    present: int
    candidate: int
    disputed: int  # Those that just one of the two agrees with.

    @property
    def wins(self) -> bool:
        """The lead must pass its own standard error (a sign test), or luck would swap models."""
        return self.candidate - self.present > math.sqrt(self.disputed)

    @property
    def loses(self) -> bool:
        """Whether the present model wins by the same test."""
        return self.present - self.candidate > math.sqrt(self.disputed)

    def against(self, rival: str) -> str:
        """A sentence about the present model, which the candidate did not beat."""
        by_chance = ", a lead that could be chance" if self.candidate > self.present else ""
        return (
            f"It agrees with {self.present:,} of {self.answer_count:,} validation answers, "
            f"and {rival} with {self.candidate:,}{by_chance}."
        )


class Trial:
    """The images that a deep round needs, the pairs to train on, and the judge of the result.

    `evidence` and `validation` refer to rows of `features` [N, D]. Both backbones get a quick round
    on the same sample and answers, so nothing but the backbone differs between them.
    """

    def __init__(
        self,
        features: np.ndarray,
        evidence: Evidence,
        validation: Evidence,
        quick_round: QuickRound,
        rng: np.random.Generator,
        most_images: int = 10_000,
        individuals: bool = False,
    ) -> None:
        held_out = validation.mentioned()
        sample = _sample(
            evidence, np.setdiff1d(np.arange(len(features)), held_out), most_images, rng
        )
        self.rows = np.concatenate([sample, held_out])
        self._sample_size, self._quick_round = len(sample), quick_round
        self._evidence = _about(evidence, sample, len(features))
        self._validation = _about(validation.counted(), self.rows, len(features))

        present = (
            quick_round(features[sample], self._evidence)
            if len(self._evidence.mentioned())
            else None
        )
        if present is None or not (pairs := KnownPairs.from_fit(present, individuals)).can_teach:
            raise NotEnoughAnswers(
                "There is too little to train on: it takes some images known to share a class, "
                "and some known not to. Answer more questions first."
            )
        self.pairs = pairs  # Its images are positions in `rows`.
        self._present = agreement(present.model, features[self.rows], self._validation)
        if len(self._present) < LEAST_VALIDATION_ANSWERS:
            raise NotEnoughAnswers(
                "There are too few validation answers to tell whether a new model is better. "
                "They are gathered along the way, so answer more questions or add images first."
            )

    def judge(self, features: np.ndarray, hints: np.ndarray | None = None) -> Verdict:
        """Compare a candidate, given its features [len(rows), D'] of the images in `rows`.

        One that reads the class names for itself brings its own `hints` [len(rows), K].
        """
        evidence = self._evidence
        if hints is not None:
            evidence = replace(evidence, hints=hints[: self._sample_size])
        model = self._quick_round(features[: self._sample_size], evidence).model
        candidate, present = agreement(model, features, self._validation), self._present
        counts = (present.sum(), candidate.sum(), (present != candidate).sum())
        return Verdict(len(present), *map(int, counts))


def agreement(model: QuickModel, features: np.ndarray, evidence: Evidence) -> NDArray[np.bool_]:
    """[M] whether the model would have given each answer."""
    parts = [np.zeros(0, dtype=bool)]
    for answers in filter(len, evidence.answers):
        first = features[answers.images[:, 0]]
        if isinstance(answers, Pairs):
            chance = model.same_probability(first, features[answers.images[:, 1]])
            parts.append((chance > 0.5) == answers.same)
        elif isinstance(answers, ClassSets):
            guess = model.probabilities(first).argmax(axis=1)
            parts.append(answers.members(model.class_count)[np.arange(len(guess)), guess])
    return np.concatenate(parts)


def _sample(evidence: Evidence, allowed: Indices, most: int, rng: np.random.Generator) -> Indices:
    """Sorted rows: the images of randomly chosen answers, then some that no answer is about."""
    priority = np.full(allowed.max(initial=-1) + 1, 2.0)
    for answers in evidence.answers:
        inside = np.isin(answers.images, allowed).all(axis=1)
        # An answer's images share a priority, so that the limit does not cut pairs in half.
        np.minimum.at(priority, answers.images[inside], rng.random((inside.sum(), 1)))
    shuffled = rng.permutation(allowed)
    count = min(most, max(LEAST_SAMPLE, int((priority < 2).sum())))
    return np.sort(shuffled[np.argsort(priority[shuffled], kind="stable")[:count]])


def _about(evidence: Evidence, rows: Indices, row_count: int) -> Evidence:
    """The evidence that concerns only `rows`, renumbered by position in them."""
    position = np.full(row_count, -1)
    position[rows] = np.arange(len(rows))

    def renumbered(answers: Answers) -> Answers:
        moved = replace(answers, images=position[answers.images])
        return moved.take(moved.images.min(axis=1) >= 0)

    unusable = position[np.asarray(evidence.unusable, dtype=np.int64)]
    answers = [renumbered(part) for part in evidence.answers]
    hints = None if evidence.hints is None else evidence.hints[rows]
    return replace(evidence, answers=answers, unusable=unusable[unusable >= 0], hints=hints)
