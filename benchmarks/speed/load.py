"""Simulated annotators who never pause, and the clock that times them."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import psutil

# Takes a question, answers it, and returns its id. It raises RuntimeError if the server refuses.
Annotator = Callable[[], int]


@dataclass
class Record:
    seconds: float = 0
    waits: list[float] = field(default_factory=list)
    answered: list[int] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return len(self.answered) / self.seconds

    @property
    def repeats(self) -> int:
        return sum(count > 1 for count in Counter(self.answered).values())

    def milliseconds(self, centile: float) -> float:
        return float(np.percentile(self.waits, centile)) * 1000


def drive(annotators: Sequence[Annotator], seconds: float, most: int = 10**9) -> Record:
    """Run them side by side, until the time is up or they have given `most` answers."""
    record, began = Record(), time.perf_counter()

    def work(annotator: Annotator) -> None:
        while (start := time.perf_counter()) < began + seconds and len(record.answered) < most:
            try:
                record.answered.append(annotator())
                record.waits.append(time.perf_counter() - start)
            except (RuntimeError, OSError) as error:
                record.errors.append(str(error))

    with ThreadPoolExecutor(len(annotators)) as threads:
        list(threads.map(work, annotators))
    record.seconds = time.perf_counter() - began
    return record


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6
