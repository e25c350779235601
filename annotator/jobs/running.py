"""Running one job in this process: claim the row, call the handler, record how it ended."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.errors import Refusal
from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import wake

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
PROGRESS_SECONDS = 0.5


class Cancelled(BaseException):
    """Unwinds a handler whose job was cancelled or taken over, past any `except Exception`."""


def runner_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


class Run:
    """A handler's view of its job. A handler may run again after a crash, and must allow for it."""

    def __init__(self, job: Job, observer: Callable[[Job], None] | None = None) -> None:
        self.job = job
        self.project = job.project
        self.params: dict[str, Any] = job.params
        self._observer = observer
        self._reported_at = 0.0

    def row(self) -> QuerySet[Job]:
        """The job's row for as long as this run holds it."""
        return Job.objects.filter(pk=self.job.pk, state=JobState.RUNNING, runner=self.job.runner)

    def progress(
        self,
        done: int,
        total: int | None = None,
        message: str | None = None,
        result: dict[str, Any] | None = None,
    ) -> None:
        """Report progress, as often as you like. Raises `Cancelled` when it is time to stop."""
        job = self.job
        job.done = done
        job.total = job.total if total is None else total
        job.message = job.message if message is None else message
        job.result = job.result if result is None else result
        if time.monotonic() - self._reported_at < PROGRESS_SECONDS:
            return
        self._reported_at = time.monotonic()
        if not self.row().filter(cancel_requested=False).update(**self._progress_fields()):
            raise Cancelled
        if self._observer:
            self._observer(job)

    def _progress_fields(self) -> dict[str, Any]:
        return {name: getattr(self.job, name) for name in ("done", "total", "message", "result")}

    def finish(self, state: JobState, error: str = "") -> None:
        ending = {"state": state, "error": error, "finished_at": timezone.now()}
        self.row().update(**ending, **self._progress_fields())


def claim(job_id: int) -> Job | None:
    """Take a waiting job. The conditional update makes a message delivered twice harmless."""
    now = timezone.now()
    try:
        with transaction.atomic():
            claimed = Job.objects.filter(pk=job_id, state=JobState.QUEUED).update(
                state=JobState.RUNNING,
                runner=runner_name(),
                attempts=F("attempts") + 1,
                started_at=now,
                heartbeat_at=now,
            )
    except IntegrityError:
        return None  # Its predecessor is still running, and wakes a worker when it ends.
    return Job.objects.select_related("project").filter(pk=job_id).first() if claimed else None


def run_job(job_id: int, observer: Callable[[Job], None] | None = None) -> bool:
    """Run a job to its end. False if it was not there for the taking."""
    job = claim(job_id)
    if job is None:
        return False
    run = Run(job, observer)
    started = time.monotonic()
    with _heartbeat(run):
        state, error = _call_handler(run)
    run.finish(state, error)
    seconds = time.monotonic() - started
    logger.info("%s for %s: %s in %.1f s", job.kind, job.project.slug, state, seconds)
    if job.coalesces:
        _tidy_and_wake_successor(job)
    return True


def _call_handler(run: Run) -> tuple[JobState, str]:
    try:
        result = import_string(KINDS[run.job.kind].handler)(run)
    except Cancelled:
        return JobState.CANCELLED, ""
    except KeyboardInterrupt:
        run.finish(JobState.CANCELLED)
        raise
    except Refusal as refusal:
        return JobState.FAILED, str(refusal)
    except Exception as error:
        logger.exception("%s for %s failed", run.job.kind, run.project.slug)
        return JobState.FAILED, f"{type(error).__name__}: {error}"
    run.job.result = run.job.result if result is None else result
    run.job.done = run.job.total or run.job.done
    return JobState.DONE, ""


def _tidy_and_wake_successor(job: Job) -> None:
    siblings = Job.objects.filter(project_id=job.project_id, kind=job.kind)
    # A few are kept, for the pages and commands that may still be watching them.
    ended = siblings.filter(finished_at__isnull=False).order_by("-id")
    siblings.filter(pk__in=list(ended.values_list("pk", flat=True)[20:])).delete()
    if successor := siblings.filter(state=JobState.QUEUED).first():
        transaction.on_commit(lambda: wake(successor))


@contextmanager
def _heartbeat(run: Run) -> Iterator[None]:
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(HEARTBEAT_SECONDS):
            try:
                run.row().update(heartbeat_at=timezone.now())
            except DatabaseError as error:
                logger.warning("Job %s missed a heartbeat: %s", run.job.pk, error)
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
