"""python -m benchmarks.savings FEATURES RESULTS [--votes votes.csv] [--plot FILE]

Prints every strategy's curve and its saving. RESULTS keeps finished runs: empty it after a change.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.savings.curves import CONDITIONS, Curve, measure, read_curves
from benchmarks.savings.datasets import MARK_SECONDS, TITLES
from benchmarks.savings.ratios import interval, times
from training.simulation.report import draw_curve

Results = dict[tuple[str, str], dict[str, Curve]]


def print_ratios(results: Results) -> None:
    print("| Data | Annotator | Mark | Strategy | Seconds to the mark ", end="")
    print(
        "| Against `random-labels` | 95% interval | Against `active-labels` |\n" + "|---" * 8 + "|"
    )
    for (name, condition), curves in results.items():
        taken, mark = times(curves), curves["random-labels"][1][:, -1].mean()
        rows = [("`active-labels`", "active-labels", 1), ("`pairs`", "pairs", 1)]
        rows += [("`grids`", "grids", 1), ("`grids` at twice the time", "grids", 2)]
        for title, strategy, slowness in (row for row in rows if row[1] in curves):
            ours, (low, high) = taken[strategy] * slowness, interval(curves, strategy) / slowness
            print(
                f"| {TITLES[name]} | {condition} | {mark:.1%} | {title} | {ours:,.0f} "
                f"| {taken['random-labels'] / ours:.1f} | {low:.1f} to {high:.1f} "
                f"| {taken['active-labels'] / ours:.2f} |"
            )


def print_curves(results: Results, name: str) -> None:
    columns = [round(MARK_SECONDS[name] / 2**step) for step in range(5, -1, -1)]
    print(f"\n| {TITLES[name]} |", *(f"{column:,} s |" for column in columns))
    print("|---" * (len(columns) + 1) + "|")
    for condition in CONDITIONS:
        for strategy, (seconds, runs) in results.get((name, condition), {}).items():
            means = dict(zip(seconds, 100 * runs.mean(axis=0), strict=True))
            cells = (f"{means[column]:.1f} |" if column in means else "|" for column in columns)
            print(f"| `{strategy}`, {condition} |", *cells)


def print_worst_gaps(results: Results) -> None:
    print("\nThe most that `pairs` falls below `active-labels` at one time, in points:")
    for (name, condition), curves in results.items():
        gaps = 100 * (curves["active-labels"][1].mean(axis=0) - curves["pairs"][1].mean(axis=0))
        print(
            f"- {name}, {condition}: {gaps.max():.1f} at {curves['pairs'][0][gaps.argmax()]:,.0f} s"
        )


def write_plot(results: Results, names: list[str], path: Path) -> None:
    figure = Figure(figsize=(4 * len(names), 4), layout="constrained")
    for axes, name in zip(np.atleast_1d(figure.subplots(1, len(names))), names, strict=True):
        curves = results[name, "no errors"]
        for strategy, (seconds, runs) in curves.items():
            draw_curve(axes, strategy, seconds, runs)
        axes.axhline(100 * curves["random-labels"][1][:, -1].mean(), color="grey", linestyle=":")
        axes.set_title(TITLES[name])
    figure.axes[0].legend()
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("--data", nargs="+", choices=TITLES, default=list(TITLES))
    parser.add_argument("--votes", type=Path, help="CIFAR-10H's table of votes")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    results: Results = {}
    for name in options.data:
        measure(options.features, name, options.votes, options.seeds, options.results)
        for condition in CONDITIONS:
            if curves := read_curves(options.results, name, condition):
                results[name, condition] = curves
    print_ratios(results)
    for name in options.data:
        print_curves(results, name)
    print_worst_gaps(results)
    if options.plot:
        write_plot(results, options.data, options.plot)


if __name__ == "__main__":
    main()
