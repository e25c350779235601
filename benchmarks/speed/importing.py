"""The import's rate beside that of a bare read, hash, decode and write loop.

    python -m benchmarks.speed.importing FOLDER [--repeats N]

Rates are given by the clock and by CPU time, which a busy machine disturbs far less.
"""

import argparse
import hashlib
import io
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

from PIL import Image, UnidentifiedImageError

from benchmarks.speed.large_project import open_data_folder
from benchmarks.speed.timing import in_turn, print_rates, timed


def bare_loop(files: list[Path], out: Path) -> None:
    out.mkdir()
    for file in files:
        data = file.read_bytes()
        name = hashlib.sha256(data).hexdigest()
        with suppress(UnidentifiedImageError):
            Image.open(io.BytesIO(data)).convert("RGB")
            (out / name).write_bytes(data)


def product_import(folder: Path, name: str) -> None:
    from annotator.image_imports.starting import start_import
    from annotator.jobs.waiting import run_and_wait
    from annotator.projects.creation import find_or_create_project

    run_and_wait(start_import(find_or_create_project(name), folder, wake_worker=False))


def measure(folder: Path, repeats: int, home: Path) -> None:
    from annotator.core.commands import prepare_data_folder

    prepare_data_folder()
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    product_import(files[0], "warm-up")
    for file in files:
        file.read_bytes()  # Both then read from the page cache.
    bare, first, again = (map(str, count()) for _ in range(3))
    rivals = {
        "Bare loop": lambda: timed(bare_loop, files, home / next(bare)),
        "Import": lambda: timed(product_import, folder, next(first)),
        "Import again": lambda: timed(product_import, folder, next(again)),
    }
    times = in_turn(rivals, repeats)
    print_rates(f"{len(files):,} files", len(files), times, times["Bare loop"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        open_data_folder(Path(home))
        measure(arguments.folder, arguments.repeats, Path(home))


if __name__ == "__main__":
    main()
