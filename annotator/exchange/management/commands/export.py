import sys
from argparse import ArgumentTypeError
from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from tqdm import tqdm

from annotator.core.commands import SameKindCommand
from annotator.core.errors import Refusal
from annotator.exchange.destination import filling
from annotator.exchange.exporting.building import build_export, describe_counts
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.pairing.exposure import Exposure
from annotator.projects.creation import existing_project


def shares(text: str) -> list[float]:
    try:
        return [float(share) for share in text.replace("/", ",").split(",")]
    except ValueError:
        raise ArgumentTypeError("give three shares, such as 80,10,10") from None


class Command(SameKindCommand):
    help = "Write a project's pairs, labels, groups, embeddings, answer log or model to a folder."

    def add_arguments(self, parser: CommandParser) -> None:
        add, usual = parser.add_argument, ExportOptions()
        add("project")
        add("out", type=Path, help="a new or empty folder")
        add("--format", choices=Format.values, default=Format.CSV.value)
        add("--inferred", action="store_true", help="add pairs that follow from the answers")
        add("--max-inferred", type=int, default=usual.max_inferred, metavar="N", help="their cap")
        add("--same-share", type=float, metavar="S", help="their balance")
        add("--splits", type=shares, default=(), metavar="80,10,10", help="train, validation, test")
        add("--disjoint", action="store_true", help="put each image in one pair at most")
        add("--seed", type=int, default=usual.seed, help="draw other splits and inferred pairs")

    def handle(self, project: str, out: Path, **given: Any) -> None:
        self.options = ExportOptions(
            **{name: given[name] for name in ExportOptions.__dataclass_fields__}
        )
        found = existing_project(project)
        with filling(out.expanduser()) as draft, tqdm(desc="Export", leave=False, delay=1) as bar:

            def progress(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            manifest = build_export(found, self.options, draft, progress, self.show_exposure)
        self.stdout.write(f"Wrote {out}. {describe_counts(manifest.get('counts', {}))}".strip())

    def show_exposure(self, exposure: Exposure) -> None:
        self.stderr.write("\n".join(exposure.sentences()))
        if self.options.disjoint:
            return
        self.stderr.write("With --disjoint, a known image gives away one other at most.")
        if sys.stdin.isatty():
            self.stderr.write("Export these pairs anyway? [y/N] ", ending="")
            if not sys.stdin.readline().lower().startswith("y"):
                raise Refusal("Nothing was exported.")
