from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.image_imports.management.arguments import TableFile, table_file
from annotator.image_imports.tables import import_subjects
from annotator.projects.creation import existing_project


class Command(SameKindCommand):
    help = "Give imported images their subjects (a patient, a burst, a site) from a table."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="a project's name or slug")
        parser.add_argument("table", type=table_file, help="has the columns path and subject")

    def handle(self, *, project: str, table: TableFile, **options: Any) -> None:
        self.stdout.write(import_subjects(existing_project(project), table.content))
