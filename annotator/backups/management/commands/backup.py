from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.backups.saving import back_up
from annotator.core.commands import SameKindCommand


class Command(SameKindCommand):
    help = "Write every user, project, image, answer and model to one file. Work can go on."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, or an earlier backup to replace")

    def handle(self, *, file: Path, **options: Any) -> None:
        manifest, lost = back_up(file.expanduser())
        for path in lost:
            self.stderr.write(f"Warning: the stored file of {path} is lost, or was just erased.")
        for omission in manifest.omissions():
            self.stdout.write(f"{omission} Back that up by other means.")
        self.stdout.write(f"Wrote {file}: {manifest.summary()}.")
