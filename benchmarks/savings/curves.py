"""Every strategy's curve on every data set, saved run by run so that the work can be resumed."""

import json
from pathlib import Path

import numpy as np

from benchmarks.savings.baselines import BASELINES, simulate_baseline
from benchmarks.savings.datasets import LABEL_SECONDS, MARK_SECONDS, load
from training.learning import Pool
from training.simulation import STRATEGIES, Scenario, simulate

COMPARED = ("random-labels", "margin", "active-labels", "pairs")
CONDITIONS = {
    "class list only": (*BASELINES, *STRATEGIES),
    "free examples": (*COMPARED, "typiclust", "grids"),
    "5% errors": COMPARED,
    "human votes": COMPARED,
}

Curve = tuple[np.ndarray, np.ndarray]
"""Seconds [T], and accuracy [seeds, T]."""


def budgets(name: str, strategy: str) -> list[int]:
    """Nothing, doublings up to the mark's time, and steps between where a mark may be crossed."""
    halvings = np.arange(0, 6.1, 1 if strategy.startswith("random") else 0.5)
    if strategy in ("pairs", "grids"):  # By then they have little left to ask.
        halvings = halvings[halvings >= 1]
    return [0, *sorted(round(MARK_SECONDS[name] / 2**step) for step in halvings)]


def measure(
    features: Path,
    name: str,
    condition: str,
    votes: Path | None,
    seeds: int,
    results: Path,
    only: list[str],
) -> None:
    """Run whatever `results` does not hold yet, of all strategies or `only` some."""
    voted = condition == "human votes"
    if voted and not (votes and name == "cifar10h"):
        return
    results.mkdir(parents=True, exist_ok=True)
    data = load(features, name, votes if voted else None)
    pool = Pool.build(data.train_x, np.random.default_rng(0))
    for seed in range(seeds):
        for strategy in CONDITIONS[condition]:
            path = results / f"{name} {condition} {strategy} {seed}.json"
            if path.exists() or (only and strategy not in only):
                continue
            scenario = Scenario(
                "random-labels" if strategy in BASELINES else strategy,
                budgets(name, strategy),
                LABEL_SECONDS[name],
                error_rate=0.05 if condition == "5% errors" else 0,
                cold=condition != "free examples",
            )
            rng = np.random.default_rng(seed)
            if strategy in BASELINES:
                accuracies = simulate_baseline(strategy, data, scenario, rng, pool)
            else:
                accuracies = [point.accuracy for point in simulate(data, scenario, rng, pool=pool)]
            path.write_text(json.dumps(list(zip(scenario.seconds, accuracies, strict=True))))


def read_curves(results: Path, name: str, condition: str) -> dict[str, Curve]:
    """By strategy, the runs that `measure` has saved."""
    curves = {}
    for strategy in CONDITIONS[condition]:
        paths = sorted(results.glob(f"{name} {condition} {strategy} *.json"))
        if paths:
            runs = np.array([json.loads(path.read_text()) for path in paths])
            curves[strategy] = runs[0, :, 0], runs[:, :, 1]
    return curves
