from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.core.errors import Refusal
from annotator.exchange.importing.importer import import_answers
from annotator.exchange.importing.reports import describe
from annotator.exchange.importing.sources import table_at
from annotator.exchange.importing.uploads import record_import
from annotator.exchange.parsing.options import Ambiguous, Options, Use
from annotator.projects.creation import existing_project
from annotator.tables import TableError
from annotator.tables.table import quoted


class Command(SameKindCommand):
    help = "Import pairs or labels from a table or another tool's export."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("project")
        add("file", type=Path, help="CSV, TSV, Excel, JSON, JSON Lines, Parquet, or an export")
        add("--noise-rate", type=float, metavar="E", help="the share of answers that are wrong")
        add(
            "--use",
            choices=[use.value for use in Use],
            default=Use.ANSWERS,
            help="answers to learn from (the default), ground truth, or pairs to be asked",
        )
        add("--dry-run", action="store_true", help="say what would be added, and add nothing")
        add("--image-columns", nargs="+", default=[], metavar="HEADING", help="if in doubt")
        add("--answer-column", default="", metavar="HEADING", help="if in doubt")
        add("--same-word", default="", metavar="WORD", help="the file's own word for same")

    def handle(self, project: str, file: Path, dry_run: bool, **given: Any) -> None:
        options = Options(**{name: given[name] for name in Options.__dataclass_fields__})
        found, content = existing_project(project), table_at(file.expanduser())
        try:
            report = import_answers(found, file.name, content, options, preview=dry_run)
        except Ambiguous as doubt:
            advice = f"Give --{doubt.option.replace('_', '-')}, from {quoted(doubt.choices)}."
            raise Refusal(f"Nothing was imported.\n{doubt}\n{advice}") from doubt
        except TableError as error:
            raise Refusal(f"Nothing was imported.\n{error}") from error
        if not dry_run:
            record_import(found, report)
        self.stdout.write("\n".join(describe(report)))
        if dry_run:
            self.stderr.write("That was a dry run. Nothing was imported.")
