from typing import Any

from django.core.management import CommandParser

from annotator.commands import SameKindCommand
from annotator.jobs.kinds import Queue
from annotator.jobs.worker import run_worker
from annotator.server.supervisor import Supervisor, exit_with_supervisor


class Command(SameKindCommand):
    help = "Run workers alone: one process for each queue."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queues",
            nargs="+",
            choices=[queue.value for queue in Queue],
            default=list(Queue),
            help="quick: quick rounds. files: imports and exports. embed: embedding and "
            "predicting. slow: deep rounds and simulations. Default: all four.",
        )

    def handle(self, *, queues: list[str], **options: Any) -> None:
        if exit_with_supervisor():
            run_worker(queues)
            return
        with Supervisor() as supervisor:
            supervisor.add_workers(queues)
            self.stderr.write(f"Working on: {', '.join(queues)}. Ctrl-C stops.")
            supervisor.run_until_stopped()
