"""How likely two sets of images are to show one individual, going by their appearance."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from training.grouping.constants import FIRMNESS, USUAL_COHESION, USUAL_CUT, USUAL_WEIGHTS
from training.grouping.parts import Parts, dots

LEAST_COSINE = 0.05
# Looking more alike never counts against two sets.
BOUNDS = [(None, None), (0, None), (0, None), (None, None), (None, None), (0, None)]


@dataclass(frozen=True, eq=False)
class Likeness:
    """A logistic model, which starts from the usual weights and then follows the answers."""

    scale: float  # the usual cosine of an image and its nearest
    weights: np.ndarray  # for two sets by themselves
    rival_weights: np.ndarray  # where the first set's likeness to any other is known too

    @classmethod
    def usual(cls) -> Self:
        return cls(1.0, np.array(USUAL_WEIGHTS[:-1]), np.array(USUAL_WEIGHTS))

    def at_scale(self, nearest_cosines: np.ndarray) -> Self:
        return replace(self, scale=max(float(np.median(nearest_cosines)), LEAST_COSINE))

    def clues(self, one: Parts, other: Parts, rival: np.ndarray | None = None) -> np.ndarray:
        """[n, 5], or [n, 6] with the similarity of `one` to its best `rival` [n] for `other`."""
        alike = one.similarity(other)
        columns = [
            np.ones(len(alike)),
            alike / self.scale - USUAL_CUT,
            alike / np.sqrt(self._cohesion(one) * self._cohesion(other))
            - USUAL_CUT / USUAL_COHESION,
            # Bounded, or a large group could swallow all the others.
            2.4 - 4 / np.sqrt(np.minimum(one.sizes, other.sizes)),
            1.5 - 4 / np.sqrt(np.maximum(one.sizes, other.sizes)),
        ]
        if rival is not None:
            columns.append((alike - rival.clip(0)) / self.scale)
        return np.column_stack(columns)

    def _cohesion(self, parts: Parts) -> np.ndarray:
        """The mean cosine within each set, drawn towards the usual one where the set is small."""
        within = dots(parts.sums, parts.sums) / parts.sizes - 1
        return ((within + 2 * USUAL_COHESION * self.scale) / (parts.sizes + 1)).clip(LEAST_COSINE)

    def log_odds(self, one: Parts, other: Parts, rival: np.ndarray | None = None) -> np.ndarray:
        weights = self.weights if rival is None else self.rival_weights
        return self.clues(one, other, rival) @ weights

    def fitted(self, clues: np.ndarray, support: np.ndarray) -> Self:
        """To answers with these `clues` [M, 6], from this model's weights."""
        return replace(
            self,
            weights=_fit(clues[:, :-1], support, self.weights),
            rival_weights=_fit(clues, support, self.rival_weights),
        )


def _fit(clues: np.ndarray, support: np.ndarray, start: np.ndarray) -> np.ndarray:
    """By marginal likelihood, so that a wrong answer pulls only as far as it is trusted."""
    firmness = np.array(FIRMNESS[: len(start)])

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, pull = clues @ weights, firmness * (weights - start)
        loss = np.sum(np.logaddexp(0, odds) - np.logaddexp(0, odds + support))
        gradient = clues.T @ (expit(odds) - expit(odds + support))
        return float(loss + pull @ (weights - start) / 2), gradient + pull

    return minimize(objective, start, jac=True, bounds=BOUNDS[: len(start)]).x
