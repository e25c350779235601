from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.knowledge.grouping import load_groups
from annotator.projects.creation import existing_project
from annotator.reports.outside import load_outside_set
from annotator.reports.wording import counted, with_range
from annotator.rounds.on_demand import train_deep_now, train_now


class Command(SameKindCommand):
    help = "Train on all answers so far, and wait for the model."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "--deep", action="store_true", help="Also run deep training, which takes minutes."
        )

    def handle(self, *, deep: bool, **options: Any) -> None:
        project = existing_project(options["project"])
        # First in any case, so that there is a model even if the deep one does no better.
        version = train_now(project, self.stderr.write)
        if deep:
            self.stderr.write(train_deep_now(project))
            version = train_now(project)
        if project.of_individuals and (known := load_groups(project)):
            images, groups = int(known.sizes.sum()), len(known.numbers)
            self.stdout.write(f"{counted(images, 'image')} in {counted(groups, 'group')}.")
        elif version is None:
            self.stderr.write("Questions are planned, but no answer can train a model yet.")
        else:
            self.stdout.write(
                f"Version {version.number} ({version.kind}), from {version.answer_count} answers."
            )
            if score := load_outside_set(project).score_of(version):
                tested = counted(score.count, "test image")
                self.stdout.write(f"Accuracy is {with_range(score.accuracy)} on {tested}.")
