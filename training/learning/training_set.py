"""What the projection and the head are trained on, and training them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse

from training.constants import REBALANCING, UNANSWERED_WEIGHT
from training.evidence import Pairs
from training.learning.arrays import scaled_rows, shares, table
from training.learning.calibration import matching_sharpness
from training.learning.head import Head, class_means, fit_soft_head, nudge_soft_head
from training.learning.inference import Inference
from training.learning.model import NEVER
from training.learning.projection import learn_projection

MOST_ANSWERED = 60_000
MOST_UNANSWERED = 4000
MOST_FITTED_CLASSES = 256
MOST_FITTED_CELLS = 1_000_000  # With more classes than that, a head is fitted only on so few.
MOST_OTHER_CELLS = 20_000_000
CALIBRATION_ROWS, CALIBRATION_CELLS = 3000, 750_000
MEANS_SHARPNESS = 10.0
NO_GIVE = np.zeros((0, 0), dtype=np.float32)


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The usable images with answers, then a sample of the others with their predicted classes."""

    points: np.ndarray  # [N, P]
    inference: Inference
    rows: np.ndarray  # [R]
    targets: sparse.csr_array  # [R, known classes], weighted
    answered: int  # how many of the rows

    @classmethod
    def choose(
        cls, points: np.ndarray, inference: Inference, usable: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """From the beliefs, for the images that are `usable` [N]."""
        answered, free = inference.rows[usable[inference.rows]], usable.copy()
        free[answered] = False
        others = rng.permutation(np.flatnonzero(free))[:MOST_UNANSWERED]
        # Sharpened guesses push the boundaries out of crowded regions.
        guesses = inference.belief.take(others).matrix().power(2)
        guesses = scaled_rows(guesses, UNANSWERED_WEIGHT / (guesses.sum(axis=1) + 1e-30))
        told = inference.belief.take(answered).matrix()
        targets = sparse.vstack([told, guesses])[:, np.flatnonzero(inference.belief.known)]
        return cls(points, inference, np.concatenate([answered, others]), targets, len(answered))

    def train(self, name: str, pairs: Pairs, rng: np.random.Generator) -> tuple[Head, list[float]]:
        """The two steps: the projection from pairs, then the head on the frozen projection."""
        verdicts = [wrong for answers, wrong in self.inference.judged if isinstance(answers, Pairs)]
        trust = 1 - np.concatenate([np.zeros(0), *verdicts])
        metric = learn_projection(self.points, pairs, trust, self.rows, self.targets)
        return self._head(name, metric, rng)

    def train_on(
        self, name: str, last: Head, touched: np.ndarray | None, rng: np.random.Generator
    ) -> tuple[Head, list[float]]:
        """Under the last projection. With the same classes, a fitted head learns the `touched`."""
        if touched is None or not last.give.size or name != "marginal":
            return self._head(name, last.metric, rng)
        fresh, known = np.flatnonzero(np.isin(self.rows, touched)), self.inference.belief.known
        if not len(fresh):
            return last, []
        projected = last.project(self.points[self.rows[fresh]])
        weight, bias = last.weight.copy(), last.bias.copy()
        logits = projected @ weight[known].T + bias[known]
        if self.inference.frequency is not None:
            logits += REBALANCING * self.inference.frequency
        weight_step, bias_step, losses = nudge_soft_head(
            projected, self.targets[fresh].toarray(), logits, last.give
        )
        weight[known] += weight_step
        bias[known] += bias_step
        return replace(last, weight=weight, bias=bias), losses

    def _head(
        self, name: str, metric: np.ndarray, rng: np.random.Generator
    ) -> tuple[Head, list[float]]:
        inference, known = self.inference, self.inference.belief.known
        weight = np.zeros((len(known), len(metric)), dtype=np.float32)
        bias = np.where(known, 0, NEVER).astype(np.float32)
        head, losses = Head(metric, weight, bias, NO_GIVE), list[float]()
        if known.sum() < 2 or not len(self.rows):
            return head, losses
        if name != "marginal":
            weight[known], bias[known] = self._other_head(name, head, rng)
        elif _is_fitted(len(self.rows), known.sum()):
            some = np.arange(len(self.rows))[:: self.answered // MOST_ANSWERED + 1]
            projected, targets = head.project(self.points[self.rows[some]]), self.targets[some]
            weight[known], bias[known], give, losses = fit_soft_head(projected, targets.toarray())
            head = replace(head, give=give)
        else:
            taught = self.targets.tocoo()
            spread = table(
                self.rows[taught.row], taught.col, taught.data, (len(self.points), known.sum())
            )
            weight[known] = MEANS_SHARPNESS * class_means(self.points, spread, metric)
        count = min(CALIBRATION_ROWS, max(CALIBRATION_CELLS // known.sum(), 100))
        sample = self.rows[rng.permutation(len(self.rows))[:count]]
        logits = head.project(self.points[sample]) @ weight[known].T + bias[known]
        sharpness = matching_sharpness(
            logits, shares(inference.prior.take(sample).dense()[:, known])
        )
        weight *= sharpness
        bias[known] *= sharpness
        if inference.frequency is not None:
            bias[known] -= REBALANCING * inference.frequency
        return head, losses

    def _other_head(
        self, name: str, head: Head, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """These see only the answers."""
        from training.heads.fit import fit_head  # The default head needs none of their solvers.

        known, rows = self.inference.belief.known, self.rows[: self.answered]
        if len(rows) * len(known) > MOST_OTHER_CELLS:
            rows = rng.permutation(rows)[: MOST_OTHER_CELLS // len(known)]
        said = self.inference.log_likelihood(np.searchsorted(self.inference.rows, rows))
        return fit_head(name, head.project(self.points[rows]), said[:, known], rng)


def _is_fitted(rows: int, classes: int) -> bool:
    return classes <= MOST_FITTED_CLASSES or rows * classes <= MOST_FITTED_CELLS
