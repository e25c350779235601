from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotator.backups.restoring import restore
from annotator.core.commands import SameKindCommand


class Command(SameKindCommand):
    help = "Bring back a backup, into the database and the storage that the environment names."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="made by `samekind backup`")
        parser.add_argument(
            "--replace", action="store_true", help="delete the users and projects that are here"
        )

    def handle(self, *, file: Path, replace: bool, **options: Any) -> None:
        manifest = restore(file.expanduser(), replace)
        for omission in manifest.omissions():
            self.stdout.write(f"{omission} If they have moved: samekind sources --help")
        self.stdout.write(f"Restored {manifest.summary()}, as of {manifest.made_at[:19]} UTC.")
