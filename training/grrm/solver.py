"""A first-order solver for equations 6 and 10 with the 0-1 entropy.

It takes Chambolle-Pock steps, averaged with an anchor (Halpern's iteration) and restarted. A step
costs one product with each statistic and its transpose, so it is linear in the points.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from training.grrm.problem import Source, Space, default_weights
from training.grrm.saddle import Blocks, Saddle

CHECK_EVERY = 20
POWER_STEPS = 15


@dataclass(frozen=True, eq=False)
class Solution:
    distribution: np.ndarray
    """Q* (n, K)."""
    coefficients: list[np.ndarray]
    """For each source, the dual's rule on its bridge: φ(x) @ coefficients scores the labels."""
    objective: float
    error: float
    """The duality gap, or the distance from the feasible set if that is larger."""
    converged: bool
    steps: int


def solve(
    space: Space,
    sources: Sequence[Source],
    regularisation: float,
    *,
    weights: Sequence[float] | None = None,
    tolerance: float = 1e-5,
    max_steps: int = 10_000,
) -> Solution:
    """Minimise Σᵢ wᵢ ψ(Tᵢ(Q), T̃ᵢ(P̃ₑ)) − λ H(Q) over feasible Q, where λ is `regularisation`."""
    saddle = _checked(space, sources, regularisation, weights)
    primal, dual = saddle.start()
    # The power method approaches the norm from below, and too long a step diverges.
    step = 0.9 / _operator_norm(saddle, primal)
    balance = np.sqrt(len(space.points)) * min(1.0, regularisation)
    steps, error = 0, np.inf
    while error > tolerance and steps < max_steps:
        count = min(max(CHECK_EVERY, steps // 4), max_steps - steps)
        moved = _iterate(saddle, primal, dual, step / balance, step * balance, count)
        balance = _rebalanced(balance, _distance(primal, moved[0]), _distance(dual, moved[1]))
        (primal, dual), steps = moved, steps + count
        gap = saddle.objective(primal[0]) - saddle.lower_bound(dual)
        error = max(abs(gap), saddle.infeasibility(primal))
    coefficients = [-alpha / regularisation for alpha in dual[: len(sources)]]
    objective = saddle.objective(primal[0])
    return Solution(primal[0], coefficients, objective, error, error <= tolerance, steps)


def _checked(
    space: Space, sources: Sequence[Source], regularisation: float, weights: Sequence[float] | None
) -> Saddle:
    if not sources:
        raise ValueError("Give at least one source of training data.")
    if not 0 < regularisation < np.inf:
        raise ValueError("The regularisation λ must be a positive number.")
    if any(source.test_to_bridge.shape[0] != np.prod(space.shape) for source in sources):
        raise ValueError("A source was made for another space: its T does not start from this one.")
    chosen = default_weights(sources) if weights is None else np.asarray(weights, float)
    if chosen.shape != (len(sources),) or not (chosen > 0).all():
        raise ValueError("Give one positive weight for each source.")
    return Saddle(space, sources, chosen, regularisation)


def _iterate(
    saddle: Saddle, primal: Blocks, dual: Blocks, primal_step: float, dual_step: float, count: int
) -> tuple[Blocks, Blocks]:
    """Take `count` reflected steps, each pulled towards the starting point a little less."""
    primal_anchor, dual_anchor = primal, dual
    for done in range(count):
        descent = _mix(1, primal, -primal_step, saddle.adjoint(dual))
        next_primal = saddle.primal_step(descent, primal_step)
        reflected = _mix(2, next_primal, -1, primal)
        next_dual = saddle.dual_step(_mix(1, dual, dual_step, saddle.forward(reflected)), dual_step)
        pull = 1 / (done + 2)
        primal = _mix(1 - pull, reflected, pull, primal_anchor)
        dual = _mix(1 - pull, _mix(2, next_dual, -1, dual), pull, dual_anchor)
    return next_primal, next_dual


def _rebalanced(balance: float, primal_move: float, dual_move: float) -> float:
    """Lengthen the steps of the side that has further to go, by a bounded factor."""
    if min(primal_move, dual_move) < 1e-12:
        return balance
    return balance * float(np.clip(np.sqrt(dual_move / primal_move / balance), 0.25, 4))


def _operator_norm(saddle: Saddle, like: Blocks) -> float:
    # A fixed but irregular start, so that the result is repeatable and no direction is missed.
    vector = [np.sin(np.arange(1.0, b.size + 1) ** 2).reshape(b.shape) + 0.1 for b in like]
    for _ in range(POWER_STEPS):
        length = _length(vector)
        vector = saddle.adjoint(saddle.forward([block / length for block in vector]))
    return float(np.sqrt(_length(vector)))


def _mix(a: float, first: Blocks, b: float, second: Blocks) -> Blocks:
    return [a * one + b * other for one, other in zip(first, second, strict=True)]


def _length(blocks: Blocks) -> float:
    return float(np.sqrt(sum(np.vdot(block, block) for block in blocks)))


def _distance(first: Blocks, second: Blocks) -> float:
    return _length(_mix(1, first, -1, second))
