"""Time to reach the mark, and its ratio to the baselines' times."""

import numpy as np

from benchmarks.savings.curves import Curve

RESAMPLES = 2000


def time_to_reach(seconds: np.ndarray, accuracy: np.ndarray, mark: float) -> float:
    """When the curve first reaches `mark`, interpolated in log time; infinite if it never does."""
    reached = np.flatnonzero(accuracy >= mark)
    if not len(reached):
        return np.inf
    if reached[0] == 0:
        return float(seconds[0])
    if not seconds[reached[0] - 1]:  # Log time has no zero, so this errs on the slow side.
        return float(seconds[reached[0]])
    span = slice(reached[0] - 1, reached[0] + 1)
    return float(np.exp(np.interp(mark, accuracy[span], np.log(seconds[span]))))


def times(curves: dict[str, Curve], rng: np.random.Generator | None = None) -> dict[str, float]:
    """Each strategy's time to the mark on its mean curve; with `rng`, on resampled seeds."""
    means = {
        strategy: (runs[rng.integers(len(runs), size=len(runs))] if rng else runs).mean(axis=0)
        for strategy, (_, runs) in curves.items()
    }
    mark = means["random-labels"][-1]
    found = {name: time_to_reach(curves[name][0], mean, mark) for name, mean in means.items()}
    return found | {"random-labels": float(curves["random-labels"][0][-1])}


def interval(curves: dict[str, Curve], strategy: str) -> np.ndarray:
    """[2] a 95% bootstrap interval, over seeds, for the ratio to `random-labels`."""
    rng = np.random.default_rng(0)
    draws = [times(curves, rng) for _ in range(RESAMPLES)]
    ratios = [draw["random-labels"] / max(draw[strategy], 1) for draw in draws]
    return np.quantile(ratios, [0.025, 0.975], method="nearest")
