"""Belief propagation: what the answers, taken together, say of each image that they mention."""

import numpy as np
from scipy import sparse

from training.evidence import Answers, ErrorRates, Evidence
from training.learning.arrays import softmax


class AnswerGraph:
    """The factor graph of some evidence, with the messages from answers to images.

    Arrays of E rows follow `rows`, the images that the answers mention. A prior is [E, K], and must
    not itself have seen that image's answers.
    """

    def __init__(self, evidence: Evidence, class_count: int) -> None:
        self.rows = evidence.mentioned()
        self.answers = [answers for answers in evidence.answers if len(answers)]
        self.log_likelihood = np.zeros((len(self.rows), class_count), dtype=np.float32)
        self._places = [np.searchsorted(self.rows, answers.images) for answers in self.answers]
        self._messages = [np.zeros((*at.shape, class_count), np.float32) for at in self._places]
        self._gathers = [_gather(at.ravel(), len(self.rows)) for at in self._places]

    def propagate(self, prior: np.ndarray, rates: ErrorRates, sweeps: int) -> None:
        """Update the messages, and with them `log_likelihood`."""
        log_prior = np.log(prior)
        for _ in range(sweeps):
            for index, answers in enumerate(self.answers):
                message = np.log(answers.likelihood(self._without(index, log_prior), rates))
                message -= message.max(axis=2, keepdims=True)
                change = (message - self._messages[index]).reshape(-1, prior.shape[1])
                self.log_likelihood += self._gathers[index] @ change
                self._messages[index] = message

    def posterior(self, prior: np.ndarray) -> np.ndarray:
        """[E, K] belief in each image's class."""
        return softmax(np.log(prior) + self.log_likelihood)

    def judge(self, prior: np.ndarray, rates: ErrorRates) -> list[tuple[Answers, np.ndarray]]:
        """Each non-empty set of answers, with the chance that each answer is wrong."""
        log_prior = np.log(prior)
        return [
            (answers, answers.chance_wrong(self._without(index, log_prior), rates))
            for index, answers in enumerate(self.answers)
        ]

    def _without(self, index: int, log_prior: np.ndarray) -> np.ndarray:
        """[M, arity, K] beliefs in each answer's images with that answer left out."""
        belief = log_prior + self.log_likelihood
        return softmax(belief[self._places[index]] - self._messages[index])


def _gather(places: np.ndarray, row_count: int) -> sparse.csr_array:
    ones = np.ones(len(places), dtype=np.float32)
    return sparse.csr_array((ones, (places, np.arange(len(places)))), (row_count, len(places)))
