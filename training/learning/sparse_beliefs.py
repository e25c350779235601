"""Belief propagation over each image's plausible classes, as `beliefs.py` does over all of them."""

import numpy as np

from training.evidence import Answers, ClassSets, ErrorRates, Evidence, OneOf, Pairs
from training.learning.arrays import in_chunks, softmax, table
from training.learning.chances import Chances


class SparseGraph:
    """The factor graph of some evidence, under a `prior` for the sorted `rows` that it mentions.

    An image has W + 2 slots: its listed classes, the other known ones, and those not known. The
    classes of one slot share a likelihood. Slots come first in every array, so that sums over them
    run along memory.
    """

    def __init__(self, evidence: Evidence, rows: np.ndarray, prior: Chances) -> None:
        self.rows, self.prior = rows, prior
        self.answers = [answers for answers in evidence.answers if len(answers)]
        self._sizes = np.array([1] * prior.classes.shape[1] + [*prior.unlisted], np.float32)[
            :, None
        ]
        masses = np.vstack([prior.listed.T, prior.tail, prior.novelty])
        self._log_prior = np.log(masses + np.float32(1e-20))
        self._log_likelihood = np.zeros_like(self._log_prior)
        self._places = [np.searchsorted(rows, each.images.T).ravel() for each in self.answers]
        self._messages = [np.zeros((len(masses), len(at)), np.float32) for at in self._places]
        self._gathers = [
            table(at, np.arange(len(at)), 1, (len(rows), len(at))) for at in self._places
        ]
        self._overlaps = [
            self._shared_slots(at) if isinstance(answers, Pairs) else self._allowed(answers, at)
            for answers, at in zip(self.answers, self._places, strict=True)
        ]

    def propagate(self, rates: ErrorRates, sweeps: int) -> None:
        for sweep in range(sweeps):
            for index, answers in enumerate(self.answers):
                if isinstance(answers, Pairs):
                    same, different = (np.tile(each, 2) for each in answers.given_truth(rates))
                    likelihood = different + (same - different) * self._others(index)[1]
                elif sweep:
                    continue  # What is said of one image does not depend on any belief.
                else:
                    likelihood = sum(self._right_and_wrong(index, rates))
                message = np.log(likelihood)
                change = message - self._messages[index]
                self._log_likelihood += (self._gathers[index] @ change.T).T
                self._messages[index] = message

    def judge(self, rates: ErrorRates) -> list[tuple[Answers, np.ndarray]]:
        """Each non-empty set of answers, with the chance that each answer is wrong."""
        judged: list[tuple[Answers, np.ndarray]] = []
        for index, answers in enumerate(self.answers):
            if isinstance(answers, Pairs):
                agree = np.einsum("sm,sm->m", *self._others(index)).reshape(2, -1).mean(axis=0)
                judged.append((answers, answers.wrong_given(agree, rates)))
            else:
                belief = self._without(index)
                right, wrong = (
                    np.sum(belief * p, axis=0) for p in self._right_and_wrong(index, rates)
                )
                judged.append((answers, wrong / (right + wrong)))
        return judged

    def posterior(self) -> Chances:
        masses = _normalised(self._log_prior + self._log_likelihood)
        return Chances(self.prior.classes, masses[:-2].T.copy(), masses[-1], self.prior.known)

    def telling(self) -> np.ndarray:
        """[E] in 0..1: how far the answers settle each image's class, or move the belief in it."""
        each = np.exp(self._log_likelihood - self._log_likelihood.max(axis=0))
        settled = 1 / np.sum(each * self._sizes, axis=0) - 1 / len(self.prior.known)
        moved = _normalised(self._log_prior + self._log_likelihood) - np.exp(self._log_prior)
        return (2 * np.maximum(settled, np.abs(moved).sum(axis=0) / 2)).clip(0.05, 1)

    def log_likelihood(self, places: np.ndarray) -> np.ndarray:
        """[n, K] of the answers about the images at these places in `rows`."""
        slots = self._log_likelihood[:, places].T
        dense = np.where(self.prior.known, slots[:, -2:-1], slots[:, -1:])
        np.put_along_axis(dense, self.prior.classes[places], slots[:, :-2], axis=1)
        return dense

    def _without(self, index: int) -> np.ndarray:
        """[slots, ends] beliefs in each answer's images with that answer left out."""
        belief = np.take(self._log_prior + self._log_likelihood, self._places[index], axis=1)
        belief -= self._messages[index]
        return _normalised(belief)

    def _others(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """For each end of a pair: `_without`, and the other end's belief in a slot's class."""
        belief = self._without(index)
        each = belief / self._sizes
        others = np.take(each, self._overlaps[index])
        # Whatever the other end lists and this one does not lies in this one's tail.
        others[-2] = (1 - others[:-2].sum(axis=0) - others[-1] * self._sizes[-1]).clip(0)
        others[-2] /= self._sizes[-2]
        return belief, others

    def _shared_slots(self, places: np.ndarray) -> np.ndarray:
        """[slots, ends] where the other end keeps the same class, as an index into a flat array."""
        ends, width = len(places), self.prior.classes.shape[1]
        partner = np.roll(np.arange(ends), ends // 2)
        classes = np.take(self.prior.classes.T, places, axis=1)
        theirs = classes[:, partner]
        slots = np.zeros((width + 2, ends), dtype=np.uint8)
        for slot in range(width):
            found = (classes == theirs[slot]).view(np.uint8) * np.uint8(width - slot)
            np.maximum(slots[:width], found, out=slots[:width])
        shared = width - slots.astype(np.intp)
        shared[-1] = width + 1
        return shared * ends + partner

    def _allowed(self, answers: Answers, places: np.ndarray) -> np.ndarray:
        """[slots, M] the share of each slot's classes that each answer allows."""
        assert isinstance(answers, ClassSets)
        which, classes = answers.classes.nonzero()
        named = np.zeros((len(self._sizes), len(answers)), dtype=np.float32)
        for part in in_chunks(np.arange(len(which)), len(self._sizes)):
            listed = self.prior.classes[places[which[part]]] == classes[part, None]
            slot = np.where(listed.any(axis=1), listed.argmax(axis=1), -2)
            np.add.at(named, (np.where(self.prior.known[classes[part]], slot, -1), which[part]), 1)
        named = (named / self._sizes).clip(0, 1)
        return named if isinstance(answers, OneOf) else 1 - named

    def _right_and_wrong(self, index: int, rates: ErrorRates) -> tuple[np.ndarray, np.ndarray]:
        """[slots, M] P(this answer, and it is right | a slot), and the same for wrong."""
        answers, allowed = self.answers[index], self._overlaps[index]
        assert isinstance(answers, ClassSets)
        right, wrong = answers.right_and_wrong(len(self.prior.known), rates)
        return allowed * right, (1 - allowed) * wrong


def _normalised(logs: np.ndarray) -> np.ndarray:
    return softmax(logs.T).T
