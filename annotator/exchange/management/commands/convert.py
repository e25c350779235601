from pathlib import Path
from typing import Any

import numpy as np
from django.core.management import CommandParser
from tqdm import tqdm

from annotator.core.commands import SameKindCommand
from annotator.exchange.converting import Recipe, convert
from annotator.exchange.exporting.building import describe_counts


class Command(SameKindCommand):
    help = "Turn class folders into a pair dataset that names no class."
    needs_data_folder = False

    def add_arguments(self, parser: CommandParser) -> None:
        add, usual = parser.add_argument, Recipe(pairs=1)
        add("folder", type=Path, help="a folder or archive that holds a folder for each class")
        add("out", type=Path, help="a new or empty folder")
        add("--pairs", type=int, required=True, metavar="N")
        add("--disjoint", action="store_true", help="put each image in one pair at most")
        add("--same-share", type=float, default=usual.same_share, metavar="S")
        add("--labels-file", type=Path, metavar="FILE", help="for the few labels (OUT-labels.csv)")
        add("--labels-per-class", type=int, default=usual.labels_per_class, metavar="N")
        add("--image-size", type=int, metavar="PX", help="make every image a square of this side")
        add("--seed", type=int, help="repeat a result; whoever knows it can undo the shuffle")

    def handle(
        self, folder: Path, out: Path, labels_file: Path | None, seed: int | None, **given: Any
    ) -> None:
        recipe = Recipe(**{name: given[name] for name in Recipe.__dataclass_fields__})
        out = out.expanduser().resolve()
        labels = (labels_file or out.parent / f"{out.name}-labels.csv").expanduser()
        rng = np.random.default_rng(None if seed is None else abs(seed))
        done = convert(
            folder.expanduser(),
            out,
            labels,
            recipe,
            rng,
            lambda items, title: tqdm(items, title, leave=False, delay=1),
        )
        for path, reason in done.skipped.items():
            self.stderr.write(f"Skipped {path}: {reason}")
        if done.image_size and not recipe.image_size:
            self.stderr.write(
                f"The images differ in size, which could tell classes apart, so all are now "
                f"{done.image_size} pixels square. --image-size sets another size."
            )
        self.stdout.write(f"Wrote {out}. {describe_counts(done.counts)}")
        if recipe.labels_per_class:
            self.stdout.write(f"Wrote {labels}. It names classes, so keep it apart.")
        self.stdout.write("\n".join(done.exposure.sentences()))
