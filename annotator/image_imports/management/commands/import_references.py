from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.image_imports.management.arguments import TableFile, table_file
from annotator.image_imports.tables import import_references
from annotator.projects.creation import existing_project


class Command(SameKindCommand):
    help = "Make imported images the references of their classes, from a table."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project", help="a project's name or slug")
        parser.add_argument("table", type=table_file, help="has the columns path and class")

    def handle(self, *, project: str, table: TableFile, **options: Any) -> None:
        found = existing_project(project)
        self.stdout.write(import_references(found, table.content, table.name, None))
