"""How long an import of answers holds the lock that annotators wait for.

python -m benchmarks.speed.answer_import [--images 20000] [--answers 100000]
"""

import argparse
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from benchmarks.speed.large_project import SLUG, Shape, fill_data_folder, open_data_folder


def held_during(table: str) -> tuple[float, float]:
    """Seconds by the clock and of the processor, from the lock to the end of the commit."""
    from django.db import connection

    from annotator.exchange.importing import importer
    from annotator.projects.creation import existing_project

    marks = []

    def marking(step: Any) -> Any:
        def marked(*arguments: Any) -> None:
            step(*arguments)
            marks.append((time.perf_counter(), time.process_time()))

        return marked

    with (
        patch.object(importer, "lock_tally", marking(importer.lock_tally)),
        patch.object(connection, "commit", marking(connection.commit)),
    ):
        importer.import_answers(existing_project(SLUG), "a.csv", table.encode(), importer.Options())
    return marks[1][0] - marks[0][0], marks[1][1] - marks[0][1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=20_000)
    parser.add_argument("--answers", type=int, default=100_000)
    options, rng = parser.parse_args(), random.Random(0)
    with TemporaryDirectory() as home:
        classes = fill_data_folder(Path(home), Shape(options.images, answers=1000))
        open_data_folder(Path(home))
        from annotator.images.models import Image

        images = [(path, classes[pk]) for pk, path in Image.objects.values_list("id", "path")]
        drawn = [rng.sample(images, 2) for _ in range(options.answers)]
        tables = {
            "Pairs": ["image1,image2,same"] + [f"{a},{b},{x == y}" for (a, x), (b, y) in drawn],
            "Labels": ["image,class,annotator"]
            + [f"{path},{name},{n % 50}" for n, ((path, name), _) in enumerate(drawn)],
        }
        for kind, lines in tables.items():
            clock, processor = held_during("\n".join(lines))
            print(f"{kind}: {clock:.2f} s, of which {processor:.2f} s on the processor", flush=True)


if __name__ == "__main__":
    main()
