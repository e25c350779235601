"""Running the web server and the workers as child processes, the same way on every platform."""

import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from types import FrameType, TracebackType
from typing import Self

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import Error, connection

from annotator.core.commands import needs_migrating, prepare_data_folder
from annotator.core.errors import Refusal
from annotator.core.outages import outage_behind
from annotator.jobs.models import Worker
from annotator.jobs.recovery import release_jobs_of
from annotator.jobs.running import runner_name
from training.processes import end_with, kill_children

logger = logging.getLogger(__name__)

SUPERVISED = "SAMEKIND_SUPERVISED"
# A child that keeps dying this soon after it starts is not worth starting again.
QUICK_DEATH_SECONDS = 10
MAX_QUICK_DEATHS = 5


def get_ready() -> bool:
    """Migrate and check the storage, and say whether this process is a supervisor's child.

    A child waits for a database that is away: its parent has shown that the settings are right.
    """
    parent_id = os.environ.pop(SUPERVISED, None)
    if parent_id:
        end_with(int(parent_id))
        _wait_for_database()
        # A child can be restarted long after its parent, and its siblings run the old code.
        if needs_migrating():
            raise Refusal("SameKind was upgraded while it ran. Stop it, and start it again.")
    else:
        prepare_data_folder()
        if settings.SAMEKIND_USES_S3:
            default_storage.check()  # type: ignore[attr-defined]
    return bool(parent_id)


def _wait_for_database() -> None:
    while True:
        try:
            return connection.ensure_connection()
        except Error as error:
            if not (outage := outage_behind(error)):
                raise
            logger.warning("Waiting to start. %s", outage)
            time.sleep(2)


class Child:
    def __init__(self, arguments: list[str], environment: dict[str, str]) -> None:
        self.arguments = arguments
        self.environment = environment
        self.quick_deaths = 0
        self.start()

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            # -P, so that a folder called "training" where the user stands is not imported.
            [sys.executable, "-P", "-m", "annotator", *self.arguments],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            # A group of its own: Ctrl-C reaches the supervisor alone, which then stops the rest.
            process_group=0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def restart_if_dead(self) -> None:
        if self.process.poll() is None:
            return
        name = f"`samekind {' '.join(self.arguments)}`"
        died_quickly = time.monotonic() - self.started_at < QUICK_DEATH_SECONDS
        self.quick_deaths = self.quick_deaths + 1 if died_quickly else 0
        if self.quick_deaths >= MAX_QUICK_DEATHS:
            raise Refusal(f"{name} keeps stopping. Its messages above say why.")
        logger.warning("%s ended with status %s; starting it again", name, self.process.returncode)
        self.stop()
        self.start()

    def stop(self) -> None:
        """At once. Every answer is committed before it is acknowledged, and jobs resume."""
        if self.process.poll() is None:
            kill_children(self.process.pid)
            self.process.kill()
        self.process.communicate()


class Supervisor:
    """Starts children, restarts any that die, and stops them all on SIGINT or SIGTERM."""

    def __init__(self) -> None:
        self.children: list[Child] = []
        self.stopping = False
        self.environment = os.environ | {SUPERVISED: str(os.getpid())}
        checkout = Path(__file__).resolve().parents[2]
        if (checkout / "manage.py").exists():
            paths = [str(checkout), os.environ.get("PYTHONPATH")]
            self.environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._ask_to_stop)
        return self

    def _ask_to_stop(self, number: int, frame: FrameType | None) -> None:
        self.stopping = True

    def add(self, *arguments: str) -> None:
        self.children.append(Child(list(arguments), self.environment))

    def add_workers(self, queues: Iterable[str]) -> None:
        for queue in queues:
            self.add("worker", "--queues", queue)

    def tend(self, seconds: float = 0.2) -> bool:
        """Wait a moment and see to the children. False once it is time to stop."""
        time.sleep(seconds)
        for child in self.children:
            if not self.stopping:
                child.restart_if_dead()
        return not self.stopping

    def run_until_stopped(self) -> None:
        while self.tend():
            pass

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        for child in self.children:
            child.stop()
        runners = [runner_name(child.process.pid) for child in self.children]
        connection.close_if_unusable_or_obsolete()
        with suppress(Error):  # Then the next sweep finds these jobs abandoned.
            release_jobs_of(runners)
            Worker.objects.filter(name__in=runners).delete()
