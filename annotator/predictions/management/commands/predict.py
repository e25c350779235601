from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.core.errors import Refusal


class Command(SameKindCommand):
    help = "Classify a folder of images, and print path,class,confidence as CSV."
    needs_data_folder = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "model", metavar="PROJECT_OR_MODEL", help="a project, or an exported model or its zip"
        )
        parser.add_argument("folder", metavar="FOLDER", help="a folder, an archive or one image")
        parser.add_argument(
            "--top", type=int, default=1, metavar="N", help="list the N likeliest classes"
        )
        parser.add_argument(
            "--flags", action="store_true", help="add the columns uncertain and unfamiliar"
        )
        parser.add_argument(
            "--fast", action="store_true", help="use 16 bits where faster; near ties may change"
        )

    def handle(
        self, model: str, folder: str, top: int, flags: bool, fast: bool, **options: Any
    ) -> None:
        if top < 1:
            raise Refusal("--top must be at least 1.")
        from annotator.predictions.folders import prediction_lines  # --help need not load torch

        for line in prediction_lines(model, folder, top=top, flags=flags, fast=fast):
            self.stdout.write(line, ending="")
