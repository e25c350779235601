"""Print our figures beside the paper's, as Markdown: python -m benchmarks.grrm FOLDER.

FOLDER holds the UCI sets german.csv (numeric), heart.csv, pima.csv and tic-tac-toe.csv, each
with a header row and the class in its last column.
"""

import argparse
import os
import platform
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.grrm import tic_tac_toe, uci
from benchmarks.grrm.protocol import FOLDS, Confusions, accuracy, balanced_accuracy

Row = tuple[dict[str, str], Callable[[np.random.Generator], Confusions]]


def table_3(folder: Path) -> Iterator[Row]:
    for scheme, experiment, published in (
        ("Noisy labels", uci.noisy_labels, (72.6, 78.3, 73.2)),
        ("Semi-supervised", uci.semi_supervision, (70.0, 77.8, 70.0)),
    ):
        for (name, file), figure in zip(uci.FILES.items(), published, strict=True):
            headings = {"Scheme": scheme, "Data": name, "Paper": str(figure)}
            yield headings, partial(experiment, *uci.load(folder / file))


def figure_3a(folder: Path) -> Iterator[Row]:
    games = tic_tac_toe.load(folder / "tic-tac-toe.csv")
    for rate in (0, 0.1, 0.2, 0.3, 0.4, 0.5):
        yield {"Noise": str(rate)}, partial(tic_tac_toe.noisy_both_ways, *games, rate=rate)


def figure_3b(folder: Path) -> Iterator[Row]:
    experiment = partial(tic_tac_toe.four_kinds, *tic_tac_toe.load(folder / "tic-tac-toe.csv"))
    yield {"Samples": "80 of each"}, partial(experiment, grown="standard", count=80)
    for kind in tic_tac_toe.KINDS:
        for count in (240, 400):
            yield {"Samples": f"{count} {kind}"}, partial(experiment, grown=kind, count=count)


PARTS = {"table-3": table_3, "figure-3a": figure_3a, "figure-3b": figure_3b}
# Table 3's cross-validation was revised in sight of its test results on seeds 0 to 19.
FIRST_SEEDS = {"table-3": 20, "figure-3a": 0, "figure-3b": 0}


def seeds_of(part: str, splits: int, first: int | None = None) -> range:
    first = FIRST_SEEDS[part] if first is None else first
    return range(first, first + splits)


def summary(tables: list[np.ndarray]) -> str:
    plain = [100 * accuracy(table) for table in tables]
    balanced = [100 * balanced_accuracy(table) for table in tables]
    return f"{np.mean(plain):.1f} ± {np.std(plain):.1f} ({np.mean(balanced):.1f})"


def print_table(rows: Iterator[Row], seeds: range) -> None:
    for number, (headings, experiment) in enumerate(rows):
        splits = [experiment(np.random.default_rng(seed)) for seed in seeds]
        cells = headings | {method: summary([s[method] for s in splits]) for method in splits[0]}
        if number == 0:
            print("|", " | ".join(cells), "|\n|" + "---|" * len(cells))
        print("|", " | ".join(cells.values()), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.grrm", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--first-seed", type=int, help="by default 20 for Table 3, else 0")
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()
    if options.splits < 1 or (options.first_seed or 0) < 0:
        parser.error("--splits must be at least 1, and --first-seed at least 0")
    for file in (*uci.FILES.values(), "tic-tac-toe.csv"):
        if not (options.folder / file).is_file():
            parser.error(f"{options.folder} has no {file}")
    print("Test accuracy, %: mean ± standard deviation (balanced accuracy).")
    print(f"λ and C are chosen by {FOLDS}-fold cross-validation in training.")
    for name in [options.only] if options.only else PARTS:
        seeds = seeds_of(name, options.splits, options.first_seed)
        print(f"\n{name}, seeds {seeds[0]} to {seeds[-1]}\n")
        print_table(PARTS[name](options.folder), seeds)
    print(f"\n{time.process_time():.0f} s of CPU on {platform.machine()}, {os.cpu_count()} cores.")


if __name__ == "__main__":
    main()
