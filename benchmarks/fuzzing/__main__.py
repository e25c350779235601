"""Fuzz each reader for a while, and list the seeds that break a property or cost too much."""

import argparse
import resource
import sys
import tempfile
import time
import traceback
from collections import Counter
from pathlib import Path
from random import Random

from benchmarks.fuzzing import archives, boxes, folders, tables

READERS = {"tables": tables, "folders": folders, "archives": archives, "boxes": boxes}
MEMORY_BYTES = 2**31
SLOW_SECONDS = 3


def fuzz(name: str, seconds: float, first_seed: int) -> int:
    """Returns the number of faults, and prints the first of each sort."""
    faults: Counter[str] = Counter()
    seed, end = first_seed, time.monotonic() + seconds
    while time.monotonic() < end:
        for check in READERS[name].CHECKS:
            began = time.process_time()
            try:
                with tempfile.TemporaryDirectory() as scratch:
                    check(Random(seed), Path(scratch))
                assert time.process_time() - began < SLOW_SECONDS, "It took too long."
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                sort = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
                if not faults[sort]:
                    print(f"{check.__name__}, seed {seed}: {sort}: {str(error)[:600]}", flush=True)
                faults[sort] += 1
        seed += 1
    count = (seed - first_seed) * len(READERS[name].CHECKS)
    print(f"{name}: {count:,} cases, {faults.total():,} faults", flush=True)
    return faults.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", nargs="+", choices=READERS, default=list(READERS))
    parser.add_argument("--seconds", type=float, default=45, help="for each reader")
    parser.add_argument("--seed", type=int, default=0, help="the first")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    faults = [fuzz(name, options.seconds, options.seed) for name in options.readers]
    sys.exit(any(faults))


if __name__ == "__main__":
    main()
