from typing import Any

from django.core.management import CommandParser

from annotator.core.commands import SameKindCommand
from annotator.core.errors import Refusal
from annotator.image_imports.in_place.changing import move, request_check, watch
from annotator.image_imports.management.arguments import watch_minutes
from annotator.image_imports.management.reporting import source_lines
from annotator.images.models import ImageSource
from annotator.jobs.waiting import run_and_wait
from annotator.projects.creation import existing_project
from annotator.projects.models import Project


class Command(SameKindCommand):
    help = "Check the folders and buckets whose images stay in place, and list what is amiss."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("project", help="a project's name or slug")
        add("source", nargs="?", help="one source, by its number or its path as listed")
        add("--moved-to", metavar="PLACE", help="the folder or s3:// address where it is now")
        add("--watch", type=watch_minutes, metavar="MINUTES", help="look this often; 0 stops")

    def handle(self, *, project: str, source: str | None, **options: Any) -> None:
        found = existing_project(project)
        sources = _named(found, source)
        if options["moved_to"] or options["watch"] is not None:
            if len(sources) > 1:
                raise Refusal(f"Say which source. {_listed(found)}")
            if options["moved_to"]:
                sources = [move(sources[0], options["moved_to"])]
            if options["watch"] is not None:
                watch(sources[0], options["watch"])
        for each in sources:
            run_and_wait(request_check(each, wake_worker=False))
            each.refresh_from_db()
            self.stdout.write("\n".join(source_lines(each)))
        if troubled := [each.location for each in sources if each.trouble]:
            raise Refusal(f"Cannot read {', '.join(troubled)}. After a move, give --moved-to.")


def _named(project: Project, given: str | None) -> list[ImageSource]:
    sources = list(project.sources.order_by("id"))
    if not sources:
        raise Refusal(f"{project.name} has no images that were imported with --in-place.")
    name = (given or "").rstrip("/")
    if named := [
        each for each in sources if given is None or name in (str(each.pk), each.location)
    ]:
        return named
    raise Refusal(f"There is no source '{given}'. {_listed(project)}")


def _listed(project: Project) -> str:
    listed = (f"{each.pk} ({each.location})" for each in project.sources.order_by("id"))
    return f"The sources are: {', '.join(listed)}."
