"""The import's rate beside that of a bare read, hash, decode and write loop.

    python -m benchmarks.importing FOLDER [--repeats N]

Rates are given by the clock and by CPU time, which a busy machine disturbs far less.
"""

import argparse
import hashlib
import io
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import django
from PIL import Image, UnidentifiedImageError


def bare_loop(files: list[Path], out: Path) -> None:
    out.mkdir()
    for file in files:
        data = file.read_bytes()
        name = hashlib.sha256(data).hexdigest()
        with suppress(UnidentifiedImageError):
            Image.open(io.BytesIO(data)).convert("RGB")
            (out / name).write_bytes(data)


def product_import(folder: Path, name: str) -> None:
    from annotator.images.importing import start_import
    from annotator.jobs.waiting import run_and_wait
    from annotator.projects.creation import find_or_create_project

    run_and_wait(start_import(find_or_create_project(name), folder, wake_worker=False))


def timed(work: Callable[[], None]) -> tuple[float, float]:
    clock, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - clock, time.process_time() - cpu


def measure(folder: Path, repeats: int, home: Path) -> None:
    from annotator.commands import prepare_data_folder

    prepare_data_folder()
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    product_import(files[0], "warm-up")
    for file in files:
        file.read_bytes()  # Both then read from the page cache.
    runs: dict[str, list[tuple[float, float]]] = {"bare loop": [], "import": [], "import again": []}
    for repeat in map(str, range(repeats)):
        runs["bare loop"].append(timed(partial(bare_loop, files, home / repeat)))
        for name in ("import", "import again"):
            runs[name].append(timed(partial(product_import, folder, repeat)))
    rates = {
        name: [len(files) / statistics.median(column) for column in zip(*times, strict=True)]
        for name, times in runs.items()
    }
    print(f"{len(files):,} files a second, median of {repeats}: by the clock, and by CPU time")
    for name, pair in rates.items():
        cells = [f"{a:8,.0f} ({a / b:.2f}×)" for a, b in zip(pair, rates["bare loop"], strict=True)]
        print(f"{name:<14}", *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(SAMEKIND_HOME=home, DJANGO_SETTINGS_MODULE="annotator.settings")
        django.setup()
        measure(arguments.folder, arguments.repeats, Path(home))


if __name__ == "__main__":
    main()
