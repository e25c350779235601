from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.core.errors import Refusal


class Command(SameKindCommand):
    help = "Say which known individual each image shows, or that it is new, as CSV."
    needs_data_folder = False

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("model", metavar="PROJECT_OR_MODEL", help="a project, or an exported model or its zip")
        add("folder", metavar="FOLDER", help="a folder, an archive or one image")
        add("--top", type=int, default=3, metavar="N", help="list a photo of the N nearest groups")
        add("--fast", action="store_true", help="use 16 bits where faster; near ties may change")

    def handle(self, model: str, folder: str, top: int, fast: bool, **options: Any) -> None:
        if top < 1:
            raise Refusal("--top must be at least 1.")
        from annotator.predictions.folders import match_lines  # --help need not load torch

        for line in match_lines(model, folder, top=top, fast=fast):
            self.stdout.write(line, ending="")
