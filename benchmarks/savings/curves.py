"""Every strategy's curve on every data set, saved run by run so that the work can be resumed."""

import json
from pathlib import Path

import numpy as np

from benchmarks.savings.datasets import LABEL_SECONDS, MARK_SECONDS, load
from training.learning import Pool
from training.simulation import STRATEGIES, Scenario, simulate

COMPARED = ("random-labels", "active-labels", "pairs")
CONDITIONS = {"no errors": STRATEGIES, "5% errors": COMPARED, "human votes": COMPARED}

Curve = tuple[np.ndarray, np.ndarray]
"""Seconds [T], and accuracy [seeds, T]."""


def budgets(name: str, strategy: str) -> list[int]:
    """Doublings up to the mark's time, and the steps between where a curve may cross the mark."""
    halvings = np.arange(0, 5.1, 1 if strategy.startswith("random") else 0.5)
    return sorted(round(MARK_SECONDS[name] / 2**step) for step in halvings + (strategy == "grids"))


def measure(features: Path, name: str, votes: Path | None, seeds: int, results: Path) -> None:
    """Run whatever `results` does not hold yet."""
    results.mkdir(parents=True, exist_ok=True)
    pool = Pool.build(load(features, name).train_x, np.random.default_rng(0))
    for condition, strategies in CONDITIONS.items():
        voted = condition == "human votes"
        if voted and not (votes and name == "cifar10h"):
            continue
        data = load(features, name, votes if voted else None)
        error_rate = 0.05 if condition == "5% errors" else 0
        for strategy in strategies:
            seconds = budgets(name, strategy)
            scenario = Scenario(strategy, seconds, LABEL_SECONDS[name], error_rate=error_rate)
            for seed in range(seeds):
                path = results / f"{name} {condition} {strategy} {seed}.json"
                if not path.exists():
                    points = simulate(data, scenario, np.random.default_rng(seed), pool=pool)
                    path.write_text(json.dumps([[p.seconds, p.accuracy] for p in points]))


def read_curves(results: Path, name: str, condition: str) -> dict[str, Curve]:
    """By strategy, the runs that `measure` has saved."""
    curves = {}
    for strategy in CONDITIONS[condition]:
        paths = sorted(results.glob(f"{name} {condition} {strategy} *.json"))
        if paths:
            runs = np.array([json.loads(path.read_text()) for path in paths])
            curves[strategy] = runs[0, :, 0], runs[:, :, 1]
    return curves
