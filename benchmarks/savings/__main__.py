"""python -m benchmarks.savings FEATURES RESULTS [--votes votes.csv] [--plot FILE]

Prints every strategy's curve and its saving. RESULTS keeps finished runs: empty it after a change.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.savings.baselines import INDEPENDENT
from benchmarks.savings.curves import CONDITIONS, Curve, measure, read_curves
from benchmarks.savings.datasets import MARK_SECONDS, TITLES
from benchmarks.savings.ratios import interval, time_to_reach, times
from training.simulation.report import draw_curve

Results = dict[tuple[str, str], dict[str, Curve]]


def print_times(results: Results) -> None:
    """Seconds to the mark of `random-labels`, and on grocery to 90% too."""
    shown = ("random-labels", *INDEPENDENT, "active-labels", "pairs", "grids")
    print("| Data | Start | Mark |", *(f"`{name}` |" for name in shown), "`pairs`: 95% interval |")
    print("|---" * (len(shown) + 4) + "|")
    for (name, condition), curves in results.items():
        mark = curves["random-labels"][1][:, -1].mean()
        low, high = interval(curves, "pairs")
        rows = [(mark, times(curves), f"{low:.1f} to {high:.1f} |")]
        if name == "grocery":
            taken = {s: time_to_reach(t, runs.mean(axis=0), 0.9) for s, (t, runs) in curves.items()}
            rows.append((0.9, taken, "|"))
        for accuracy, taken, spread in rows:
            cells = (_seconds(taken.get(strategy)) for strategy in shown)
            print(f"| {TITLES[name]} | {condition} | {accuracy:.1%} |", *cells, spread)


def _seconds(seconds: float | None) -> str:
    return "|" if seconds is None else "never |" if np.isinf(seconds) else f"{seconds:,.0f} |"


def print_curves(results: Results, name: str) -> None:
    columns = [0, *(round(MARK_SECONDS[name] / 2**step) for step in range(5, -1, -1))]
    print(f"\n| {TITLES[name]} |", *(f"{column:,} s |" for column in columns))
    print("|---" * (len(columns) + 1) + "|")
    for condition in CONDITIONS:
        for strategy, (seconds, runs) in results.get((name, condition), {}).items():
            means = dict(zip(seconds, 100 * runs.mean(axis=0), strict=True))
            cells = (f"{means[column]:.1f} |" if column in means else "|" for column in columns)
            print(f"| `{strategy}`, {condition} |", *cells)


def write_plot(results: Results, names: list[str], path: Path) -> None:
    figure = Figure(figsize=(4 * len(names), 4), layout="constrained")
    for axes, name in zip(np.atleast_1d(figure.subplots(1, len(names))), names, strict=True):
        curves = results[name, "class list only"]
        for strategy, (seconds, runs) in curves.items():
            draw_curve(axes, strategy, seconds[1:], runs[:, 1:])
        axes.axhline(100 * curves["random-labels"][1][:, -1].mean(), color="grey", linestyle=":")
        axes.set_title(TITLES[name])
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=8)
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--data", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS))
    parser.add_argument("--only", nargs="+", default=[], help="run these, and print nothing")
    parser.add_argument("--votes", type=Path, help="CIFAR-10H's table of votes")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    results: Results = {}
    for name in options.data:
        for condition in options.conditions:
            measure(
                options.features,
                name,
                condition,
                options.votes,
                options.seeds,
                options.results,
                options.only,
            )
            if curves := read_curves(options.results, name, condition):
                results[name, condition] = curves
    if options.only:
        return
    print_times(results)
    for name in options.data:
        print_curves(results, name)
    if options.plot:
        write_plot(results, options.data, options.plot)


if __name__ == "__main__":
    main()
