"""What the projection and the head are trained on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from training.constants import UNANSWERED_WEIGHT
from training.learning.arrays import shares
from training.learning.inference import Inference

MOST_UNANSWERED = 4000


@dataclass(frozen=True, eq=False)
class Lessons:
    """The usable images with answers, then a sample of the others with their predicted classes."""

    rows: np.ndarray  # [R]
    targets: np.ndarray  # [R, known classes], weighted
    log_likelihood: np.ndarray  # [R, known classes] of the answers; zeros where there are none

    @classmethod
    def choose(cls, inference: Inference, usable: np.ndarray, rng: np.random.Generator) -> Self:
        """From the beliefs, for the images that are `usable` [N]."""
        graph, belief = inference.graph, inference.belief
        answered = graph.rows[usable[graph.rows]]
        others = rng.permutation(np.setdiff1d(np.flatnonzero(usable), answered))[:MOST_UNANSWERED]
        # Sharpened guesses push the boundaries out of crowded regions.
        targets = np.vstack([belief[answered], UNANSWERED_WEIGHT * shares(belief[others] ** 2)])
        log_likelihood = np.zeros_like(targets)
        log_likelihood[: len(answered)] = graph.log_likelihood[usable[graph.rows]]
        rows = np.concatenate([answered, others])
        return cls(rows, targets[:, inference.known], log_likelihood[:, inference.known])
