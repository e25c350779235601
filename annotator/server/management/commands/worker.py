from typing import Any

from django.core.management import CommandParser

from annotator.core import home
from annotator.core.commands import SameKindCommand, needs_migrating
from annotator.core.errors import Refusal
from annotator.jobs.kinds import Queue
from annotator.jobs.worker import require_workers_here, run_worker
from annotator.rounds.triggers import catch_up
from annotator.server.supervisor import Supervisor, get_ready


class Command(SameKindCommand):
    help = "Run workers alone: one process for each queue."
    needs_data_folder = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--queues",
            nargs="+",
            choices=[queue.value for queue in Queue],
            default=list(Queue),
            help="quick: retraining. files: imports and exports. embed: embedding and "
            "predicting. slow: deep training and simulations. Default: all four.",
        )

        parser.add_argument(
            "--check",
            action="store_true",
            help="Start nothing, and fail unless this machine's workers for them are alive.",
        )

    def handle(self, *, queues: list[str], check: bool, **options: Any) -> None:
        if check:
            home.create()
            if needs_migrating():
                raise Refusal("No worker of this release has started on this database.")
            require_workers_here(queues)
            return
        if get_ready():
            run_worker(queues)
            return
        catch_up()
        with Supervisor() as supervisor:
            supervisor.add_workers(queues)
            self.stderr.write(f"Working on: {', '.join(queues)}. Ctrl-C stops.")
            supervisor.run_until_stopped()
