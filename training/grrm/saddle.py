"""Equation 10 as a saddle-point problem, in the pieces that a primal-dual method needs.

    min over Q and Q̃ⱼ, max over ‖αᵢ‖ ≤ wᵢ and βⱼ, of
    Σᵢ ⟨αᵢ, E{t} under Tᵢ(Q) − E{t} under T̃ᵢ(P̃ₑ)⟩ + Σⱼ ⟨βⱼ, Tⱼ(Q) − T̃ⱼ(Q̃ⱼ)⟩ − λ H(Q)

Each αᵢ stands for one norm. The sum over j keeps Q in the feasible set F, and has a term only
for sources whose T̃ is not the identity. The primal blocks are [Q, Q̃ⱼ…], the dual [αᵢ…, βⱼ…].
"""

from collections.abc import Sequence

import numpy as np

from training.grrm.problem import Source, Space, entropy

Blocks = list[np.ndarray]


def project_rows(rows: np.ndarray, mass: float | np.ndarray) -> np.ndarray:
    """The nearest non-negative rows (n, K) that sum to `mass`, a number or (n, 1)."""
    descending = np.sort(rows, axis=1)[:, ::-1]
    shifts = (descending.cumsum(axis=1) - mass) / np.arange(1, rows.shape[1] + 1)
    return np.maximum(rows - shifts.max(axis=1, keepdims=True), 0)


def _project(values: np.ndarray) -> np.ndarray:
    return project_rows(values.reshape(1, -1), 1.0).reshape(values.shape)


class Saddle:
    def __init__(
        self, space: Space, sources: Sequence[Source], weights: np.ndarray, regularisation: float
    ) -> None:
        self.space, self.sources = space, sources
        self.weights, self.regularisation = weights, regularisation
        self.constraints = [
            (source.test_to_bridge, source.training_to_bridge)
            for source in sources
            if source.training_to_bridge
        ]

    def start(self) -> tuple[Blocks, Blocks]:
        sizes = [training.shape[0] for _, training in self.constraints]
        primal = self.primal_step([np.zeros(self.space.shape), *map(np.zeros, sizes)], 0)
        return primal, [np.zeros(block.shape) for block in self.forward(primal)]

    def forward(self, primal: Blocks) -> Blocks:
        """The linear map that couples the primal blocks to the dual ones."""
        q, *training_qs = primal
        moments = [source.moments(source.test_to_bridge(q)) for source in self.sources]
        pairs = zip(self.constraints, training_qs, strict=True)
        return moments + [test(q) - training(training_q) for (test, training), training_q in pairs]

    def adjoint(self, dual: Blocks) -> Blocks:
        on_q = np.zeros((np.prod(self.space.shape), 1))
        on_training = []
        for source, alpha in zip(self.sources, dual, strict=False):
            on_q += source.test_to_bridge.pull(source.function(alpha)[:, None])
        for (test, training), beta in zip(self.constraints, dual[len(self.sources) :], strict=True):
            on_q += test.pull(beta[:, None])
            on_training.append(-training.pull(beta[:, None])[:, 0])
        return [on_q.reshape(self.space.shape), *on_training]

    def primal_step(self, primal: Blocks, step: float) -> Blocks:
        """The proximal map of −λH over distributions.

        Levelling the top of each row by step·λ is the proximal map of the row's maximum. It
        commutes with a shift and keeps the order, so projecting afterwards is exact.
        """
        q, *training_qs = primal
        q = q - project_rows(q, step * self.regularisation)
        marginal = self.space.marginal
        q = _project(q) if marginal is None else project_rows(q, marginal[:, None])
        return [q, *map(_project, training_qs)]

    def dual_step(self, dual: Blocks, step: float) -> Blocks:
        alphas = []
        for source, weight, alpha in zip(self.sources, self.weights, dual, strict=False):
            moved = alpha - step * source.observed_moments
            alphas.append(moved * (weight / max(weight, np.linalg.norm(moved))))
        return alphas + dual[len(alphas) :]

    def objective(self, q: np.ndarray) -> float:
        """Equation 10."""
        discrepancies = [source.discrepancy(q) for source in self.sources]
        return float(self.weights @ discrepancies - self.regularisation * entropy(q))

    def lower_bound(self, dual: Blocks) -> float:
        """The dual objective, which no feasible Q can beat."""
        costs, *training_costs = self.adjoint(dual)
        # At each point the cheapest Q(y|x) is uniform over the k cheapest labels, for some k.
        totals = np.sort(costs, axis=1).cumsum(axis=1) + self.regularisation
        cheapest = (totals / np.arange(1, costs.shape[1] + 1)).min(axis=1)
        marginal = self.space.marginal
        bound = cheapest.min() if marginal is None else marginal @ cheapest
        bound += sum(cost.min() for cost in training_costs)
        for source, alpha in zip(self.sources, dual, strict=False):
            bound -= np.vdot(alpha, source.observed_moments)
        return float(bound - self.regularisation)

    def infeasibility(self, primal: Blocks) -> float:
        """The most by which some Tⱼ(Q) and T̃ⱼ(Q̃ⱼ) differ."""
        residuals = self.forward(primal)[len(self.sources) :] if self.constraints else []
        return max((float(np.linalg.norm(residual)) for residual in residuals), default=0.0)
