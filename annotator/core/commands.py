"""What every command shares: a ready data folder, and refusals without a traceback."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

from annotator.core import home
from annotator.core.errors import Refusal
from annotator.core.outages import outage_behind

# Any number that no other program on the same database locks.
MIGRATION_LOCK = 0x53616D654B696E64


def prepare_data_folder() -> None:
    """Create the data folder and migrate the database. Safe from several machines at once."""
    with migration_lock():
        if needs_migrating():
            call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def needs_migrating() -> bool:
    """It changes nothing, and refuses a database that a newer release has migrated."""
    executor = MigrationExecutor(connection)
    if newer := unknown_migrations(executor.loader, executor.loader.applied_migrations):
        raise Refusal(
            f"This database was migrated by a newer SameKind: this one lacks {newer}. "
            "Upgrade SameKind to open it."
        )
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def unknown_migrations(loader: MigrationLoader, applied: Iterable[tuple[str, str]]) -> str:
    """The names of those that this release does not have. Django itself would ignore them."""
    unknown = set(applied).difference(loader.graph.nodes, loader.disk_migrations)
    return ", ".join(f"{app}.{name}" for app, name in sorted(unknown))


@contextmanager
def migration_lock() -> Iterator[None]:
    with FileLock(home.create() / "migrate.lock"):
        try:
            connection.ensure_connection()
        except OperationalError as error:
            raise Refusal(f"Cannot open the database: {error}") from error
        _call_postgresql("pg_advisory_lock")
        try:
            yield
        finally:
            _call_postgresql("pg_advisory_unlock")


def _call_postgresql(function: str) -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.callproc(function, [MIGRATION_LOCK])


class SameKindCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--no-color",
        "--force-color",
    }
    needs_data_folder = True

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        spelling = subcommand.replace("_", "-") if prog_name == "samekind" else subcommand
        # A script that shortened a flag would break when a later release adds one like it.
        return super().create_parser(prog_name, spelling, allow_abbrev=False, **kwargs)

    def execute(self, *args: Any, **options: Any) -> str | None:
        # Progress goes to stderr too, so it must not be coloured as an error.
        self.stderr.style_func = None
        try:
            if self.needs_data_folder:
                prepare_data_folder()
            return super().execute(*args, **options)
        except Refusal as refusal:
            raise CommandError(str(refusal)) from refusal
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would fail again flushing at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None
        except Exception as error:
            if outage := outage_behind(error):
                raise CommandError(f"{outage} ({error})") from error
            raise
