"""Reproduce the first paper: `python -m benchmarks.sufficient_labels DATASET FOLDER`."""

import argparse
import json
import platform
import sys
from pathlib import Path

import torch

from benchmarks.sufficient_labels import datasets, tables
from benchmarks.sufficient_labels.runs import HEADS, ONLINE, Run, perform
from training.devices import best_device, fast_dtype, reuse_freed_memory


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", choices=tables.TRAINING_IMAGES)
    parser.add_argument(
        "folder",
        type=Path,
        help="IDX files, SVHN's cropped .mat files, or CIFAR-10's binary version",
    )
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--full", action="store_true", help="the paper's schedule of 350 epochs")
    parser.add_argument("--images", type=int, help="train on only the first so many")
    parser.add_argument("--epochs", type=int, help="for every row of Table 1")
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="ROW",
        help=f"{', '.join(HEADS)}, {ONLINE} or a number of pairs",
    )
    parser.add_argument(
        "--results", type=Path, help="JSON file of finished runs, which are skipped"
    )
    return parser.parse_args(arguments)


def main(arguments: list[str] | None = None) -> None:
    options = parse(arguments)
    try:
        train, test = datasets.load(options.dataset, options.folder)
    except OSError as error:
        sys.exit(f"Could not read {options.dataset}: {error}")
    images = min(options.images or len(train.labels), len(train.labels))
    rows = {
        head: tables.table_runs(options.dataset, head, images, options.epochs, options.full)
        for head in HEADS
    }
    sweep = tables.sweep_runs(images) if options.dataset == "mnist" else []
    runs = dict.fromkeys([*rows[HEADS[0]], *rows[HEADS[1]], *sweep])
    chosen = [run for run in runs if not options.only or run.supervision in options.only]
    results = perform_all(chosen, train, test, options.seeds, options.results)

    schedule = "the paper's three step sizes" if options.full else "one-cycle schedule"
    print(f"{options.dataset}, {images:,} training images, {schedule}; {hardware()}.")
    print(f"\nTable 1: test accuracy, %\n\n{tables.table_1(rows, results)}")
    print(f"\nWhich ten images are labelled\n\n{tables.label_choice(rows, results)}")
    if sweep:
        table = tables.theorem_5([*sweep, *rows[HEADS[0]][1:]], results)
        print(f"\nTheorem 5: test accuracy by pairs and full labels, %\n\n{table}")


def perform_all(
    runs: list[Run], train: datasets.Part, test: datasets.Part, seeds: int, file: Path | None
) -> tables.Results:
    """Seed by seed, so that an interrupted benchmark has something for every row."""
    results: tables.Results = json.loads(file.read_text()) if file and file.exists() else {}
    for seed in range(seeds):
        for run in runs:
            if str(seed) not in results.setdefault(run.key, {}):
                result = results[run.key][str(seed)] = perform(run, train, test, seed)
                print(f"{run.key}, seed {seed}: {result}", file=sys.stderr, flush=True)
                if file:
                    file.write_text(json.dumps(results, indent=1))
    return results


def hardware() -> str:
    device = best_device()
    processor = f"{platform.machine()} CPU, {torch.get_num_threads()} thread(s)"
    name = {"cuda": torch.cuda.get_device_name, "mps": lambda: "Apple GPU"}.get(device.type)
    return f"{name() if name else processor}, {fast_dtype(device.type)}, torch {torch.__version__}"


if __name__ == "__main__":
    reuse_freed_memory()
    main()
