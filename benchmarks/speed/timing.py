"""Timing rivals in turn, so that a change in the machine's load falls on all of them alike."""

import statistics
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, Self

import psutil


class Seconds(NamedTuple):
    clock: float
    processor: float  # With that of child processes that have ended, such as a loader's.

    @classmethod
    def now(cls) -> Self:
        times = psutil.Process().cpu_times()
        children = times.children_user + times.children_system
        return cls(time.perf_counter(), time.process_time() + children)

    def elapsed(self) -> "Seconds":
        now = self.now()
        return Seconds(now.clock - self.clock, now.processor - self.processor)


def timed(work: Callable[..., object], *arguments: object) -> Seconds:
    began = Seconds.now()
    work(*arguments)
    return began.elapsed()


def in_turn(rivals: Mapping[str, Callable[[], Seconds]], repeats: int) -> dict[str, Seconds]:
    """Each rival's median times."""
    runs = [{name: run() for name, run in rivals.items()} for _ in range(repeats)]
    columns = {name: zip(*(run[name] for run in runs), strict=True) for name in rivals}
    return {name: Seconds(*map(statistics.median, both)) for name, both in columns.items()}


def print_rates(title: str, count: int, times: Mapping[str, Seconds], baseline: Seconds) -> None:
    """A table of how many items each did in a second, and its speed against the baseline."""
    print(f"| {title} | A second | Ratio | A second of processor time | Ratio |")
    print("|---" * 5 + "|")
    for name, seconds in times.items():
        pairs = zip(seconds, baseline, strict=True)
        print(f"| {name} |", *(f"{count / own:,.1f} | {base / own:.2f} |" for own, base in pairs))
    print(flush=True)
