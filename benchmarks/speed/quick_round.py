"""The whole quick round, as the long-lived worker runs it, on SQLite and made-up features.

    python -m benchmarks.speed.quick_round [--rounds 3] [--shape IMAGES CLASSES ANSWERS]
        [--individuals] [--folder FOLDER]

The very first round builds the neighbour index and fits from nothing. A second process then stands
for a restarted worker. Its rounds each follow 50 new answers, and of the later ones the median is
shown. FOLDER keeps the projects, so that another run skips the very first round.
"""

import argparse
import json
import resource
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.speed.large_project import SLUG, Shape, fill_data_folder, open_data_folder

# The last has two very large groups, which would show any cost that is quadratic in their size.
SHAPES = (
    Shape(10_000, 10, 2000),
    Shape(50_000, 30, 10_000),
    Shape(50_000, 3000, 10_000),
    Shape(100_000, 100, 20_000),
    Shape(100_000, 2, 50_000),
)
NEW_ANSWERS = 50
TRUTH, TRAINED = "truth.json", "trained"
STEPS = {
    "Pool": ("candidates", "pool_for"),
    "Fit": ("candidates", "fit"),
    "Publish": ("quick", "publish"),
    "Replan": ("quick", "replan"),
}


@dataclass
class Round:
    seconds: float = 0
    processor_seconds: float = 0
    steps: Counter[str] = field(default_factory=Counter)
    longest_lock: float = 0
    largest_group: int = 0
    peak_bytes: int = 0


class Stopwatch:
    """Wraps the round's steps and the database's transactions, and notes their times."""

    def __init__(self) -> None:
        from django.db import connection

        self.round = Round()
        for step, (module_name, name) in STEPS.items():
            module = import_module(f"annotator.rounds.{module_name}")
            setattr(module, name, self._timed(step, getattr(module, name)))
        connection.execute_wrappers.append(self._execute)

    def _timed(self, step: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def timed(*arguments: Any, **options: Any) -> Any:
            began = time.process_time()
            result = function(*arguments, **options)
            self.round.steps[step] += time.process_time() - began  # type: ignore[assignment]
            return result

        return timed

    def _execute(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        """An `IMMEDIATE` transaction holds the write lock until it commits."""
        result = execute(sql, *rest)
        if sql == "BEGIN IMMEDIATE":
            began = time.perf_counter()
            rest[-1]["connection"].run_on_commit.append((set(), lambda: self._held(began), False))
        return result

    def _held(self, began: float) -> None:
        self.round.longest_lock = max(self.round.longest_lock, time.perf_counter() - began)


def run_rounds(home: Path, count: int) -> list[Round]:
    open_data_folder(home)
    from annotator.core.commands import prepare_data_folder
    from annotator.jobs.queueing import enqueue
    from annotator.jobs.waiting import run_and_wait
    from annotator.knowledge.grouping import load_groups
    from annotator.knowledge.labels import load_labelling
    from annotator.projects.models import Project
    from annotator.rounds.job_kinds import QUICK_ROUND
    from annotator.server.welcome import first_administrator
    from benchmarks.speed.made_up import add_answers

    prepare_data_folder()
    project, rng = Project.objects.get(slug=SLUG), np.random.default_rng(1)
    classes = {int(pk): name for pk, name in json.loads((home / TRUTH).read_text()).items()}
    stopwatch, rounds = Stopwatch(), list[Round]()
    for _ in range(count):
        if (home / TRAINED).exists():
            add_answers(project, first_administrator(), classes, NEW_ANSWERS, rng)
        began = time.perf_counter(), time.process_time()
        stopwatch.round = this = Round()
        run_and_wait(enqueue(QUICK_ROUND, project, wake_worker=False))
        this.seconds = time.perf_counter() - began[0]
        this.processor_seconds = time.process_time() - began[1]
        stopwatch.round = Round()
        known = load_groups(project)
        group = known.members.group if known else load_labelling(project).group
        this.largest_group = int(np.bincount(group[group >= 0]).max())
        unit = 1 if sys.platform == "darwin" else 1024
        this.peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
        rounds.append(this)
    return rounds


def print_row(shape: Shape, name: str, timed: Round, peak_bytes: int) -> None:
    steps = [timed.steps[step] for step in STEPS]
    seconds = [timed.seconds, timed.processor_seconds, *steps, timed.processor_seconds - sum(steps)]
    cells = [f"{shape.images:,}, {shape.classes}, {shape.answers:,}", f"{timed.largest_group:,}"]
    cells += [name, *(f"{each:.2f} s" for each in seconds)]
    cells += [f"{1000 * timed.longest_lock:.0f} ms", f"{peak_bytes / 1e9:.2f} GB"]
    print("|", " | ".join(cells), "|", flush=True)


def measure(shape: Shape, home: Path, count: int) -> None:
    def in_new_worker(count: int) -> list[Round]:
        with ProcessPoolExecutor(1, get_context("spawn")) as worker:
            return worker.submit(run_rounds, home, count).result()

    if not (home / TRUTH).exists():
        truth = fill_data_folder(home, shape)
        (home / TRUTH).write_text(json.dumps(truth))
    if not (home / TRAINED).exists():
        (first,) = in_new_worker(1)
        (home / TRAINED).touch()
        print_row(shape, "Very first", first, first.peak_bytes)
    first, *later = in_new_worker(1 + count)
    print_row(shape, "After a restart", first, first.peak_bytes)
    if later:
        median = sorted(later, key=lambda each: each.processor_seconds)[len(later) // 2]
        print_row(shape, "Later", median, later[-1].peak_bytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="How many follow the first.")
    parser.add_argument("--shape", type=int, nargs=3, help="One project, not the usual ones.")
    parser.add_argument("--individuals", action="store_true", help="That one has no names.")
    parser.add_argument("--folder", type=Path)
    options = parser.parse_args()
    columns = ["Images, classes, answers", "Largest group", "Round", "Time", "Processor time"]
    columns += [*STEPS, "Rows to arrays, and the rest", "Longest write lock", "Peak memory"]
    print("|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
    for shape in (
        [replace(Shape(*options.shape), individuals=options.individuals)]
        if options.shape
        else SHAPES
    ):
        with TemporaryDirectory() as scratch:
            name = (
                f"{shape.images}-{shape.classes}-{shape.answers}" + "-unnamed" * shape.individuals
            )
            measure(shape, (options.folder or Path(scratch)).resolve() / name, options.rounds)


if __name__ == "__main__":
    main()
