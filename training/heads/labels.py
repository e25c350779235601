"""Evidence of any kind, reduced to one noisy set of classes for each image."""

from dataclasses import dataclass

import numpy as np

FLAT = 0.01


@dataclass(frozen=True, eq=False)
class NoisySets:
    """Image i's class is in `allowed[i]`, unless the answer was a blind guess.

    That happens with the chance `1 - trust[i]`, and names a uniformly drawn class.
    """

    features: np.ndarray  # [n, d]
    allowed: np.ndarray  # bool [n, K]
    trust: np.ndarray  # [n]

    @classmethod
    def of(cls, features: np.ndarray, log_likelihood: np.ndarray) -> "NoisySets":
        """Split each row [K] into likely and unlikely classes, leaving out rows that are flat.

        One label, "one of" or "not this" has just two levels, so for those nothing is lost.
        """
        rows = np.flatnonzero(np.ptp(log_likelihood, axis=1) > FLAT)
        logs = log_likelihood[rows]
        likelihood = np.exp(logs - logs.max(axis=1, keepdims=True))
        allowed = likelihood > (1 + likelihood.min(axis=1, keepdims=True)) / 2
        inside = likelihood.mean(axis=1, where=allowed)
        outside = likelihood.mean(axis=1, where=~allowed)
        trust = (inside - outside) / (inside - outside + outside / allowed.mean(axis=1))
        return cls(features[rows].astype(np.float32), allowed, trust.astype(np.float32))

    def __len__(self) -> int:
        return len(self.trust)

    def take(self, rows: np.ndarray) -> "NoisySets":
        return NoisySets(self.features[rows], self.allowed[rows], self.trust[rows])

    def ranks(self, rng: np.random.Generator) -> np.ndarray:
        """[n] each image's place, from 0, in a random order within its class.

        Images without a single class take turns among themselves.
        """
        group = np.where(self.allowed.sum(axis=1) == 1, self.allowed.argmax(axis=1), -1)
        order = np.lexsort((rng.random(len(self)), group))
        ranks = np.empty(len(self), int)
        ranks[order] = np.arange(len(self)) - np.searchsorted(group[order], group[order])
        return ranks

    def log_likelihood(self, probabilities: np.ndarray) -> float:
        """Of the answers, if the classes followed `probabilities` [n, K]."""
        truthful = probabilities.sum(axis=1, where=self.allowed)
        chance = self.trust * truthful + (1 - self.trust) * self.allowed.mean(axis=1)
        return float(np.log(chance + 1e-6).sum())
