"""Running one job in this process: claim the row, call the handler, record how it ended."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import Error, IntegrityError, connection, transaction
from django.db.models import F, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.core.errors import Refusal
from annotator.core.outages import Outage, outage_behind
from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import wake
from annotator.jobs.recovery import requeue

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
PROGRESS_SECONDS = 0.5
RETRY_SECONDS = 2

# Sent with `job` and the `refusal` that stopped it, if any, in the transaction that ends it.
job_ended = Signal()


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
        self.refusal: Refusal | None = None
        # A handler's own reason to stop, which is looked at along with a request to cancel.
        self.still_wanted: Callable[[], bool] = lambda: True
        self._observer = observer
        self._reported_at = 0.0
        self._pace_from = 0.0, 0

    def __str__(self) -> str:
        return f"Job {self.job.pk}, {self.job.kind} for {self.project.slug}"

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
        self.stop_if_cancelled()
        if self._observer:
            self._observer(job)

    def stop_if_cancelled(self) -> None:
        """Save the progress at once, or raise `Cancelled`."""
        row = self.row().filter(cancel_requested=False)
        if not (self.still_wanted() and row.update(**self._progress_fields())):
            raise Cancelled

    def paced_progress(self, done: int, total: int, message: str) -> None:
        """`progress`, with `seconds_left` in the result, at the pace since the message changed."""
        now = time.monotonic()
        if message != self.job.message or done < self._pace_from[1]:
            self._pace_from = now, done
        began, first = self._pace_from
        left = (now - began) * (total - done) / (done - first) if done > first else None
        self.progress(done, total, message, self.job.result | {"seconds_left": left})

    def _progress_fields(self) -> dict[str, Any]:
        return {name: getattr(self.job, name) for name in ("done", "total", "message", "result")}

    @transaction.atomic
    def finish(self, state: JobState, error: str = "") -> None:
        """The state `QUEUED` hands the job back, to be tried again when an outage has passed."""
        if state == JobState.QUEUED:
            self.row().update(message=f"Waiting. {error}")
            if job := self.row().first():
                requeue(job, job.attempts - 1)
        else:
            ending = {"state": state, "error": error, "finished_at": timezone.now()}
            if self.row().update(**ending, **self._progress_fields()):
                job_ended.send(Job, job=self.job, refusal=self.refusal)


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


def run_job(
    job_id: int, observer: Callable[[Job], None] | None = None, *, patient: bool = False
) -> bool:
    """Run a job to its end. False if it was not there for the taking.

    A worker is `patient`: after an outage the job is tried again, where a command would fail.
    """
    job = claim(job_id)
    if job is None:
        return False
    run = Run(job, observer)
    started = time.monotonic()
    logger.debug("%s: started, attempt %s", run, job.attempts)
    with _heartbeat(run):
        state, error = _call_handler(run, patient)
        if patient:
            _finish_when_possible(run, state, error)
        else:
            run.finish(state, error)
    level = logging.WARNING if error and patient else logging.INFO
    logger.log(level, "%s: %s after %.1f s. %s", run, state, time.monotonic() - started, error)
    if state != JobState.QUEUED and (job.coalesces or KINDS[job.kind].automatic):
        _tidy_and_wake_successor(job)
    return True


def _call_handler(run: Run, patient: bool) -> tuple[JobState, str]:
    kind = KINDS[run.job.kind]
    run.job.message = ""
    try:
        result = import_string(kind.handler)(run)
    except Cancelled:
        return JobState.CANCELLED, ""
    except KeyboardInterrupt:
        run.finish(JobState.CANCELLED)
        raise
    except Refusal as refusal:
        run.refusal = refusal
        return JobState.FAILED, str(refusal)
    except Exception as error:
        if outage := outage_behind(error):
            # An export that is too large for the disk would only fill it again and again.
            passes = kind.automatic or outage != Outage.DISK
            return (JobState.QUEUED if patient and passes else JobState.FAILED), str(outage)
        logger.exception("%s failed", run)
        return JobState.FAILED, f"{type(error).__name__}: {error}"
    run.job.result = run.job.result if result is None else result
    run.job.done = run.job.total or run.job.done
    return JobState.DONE, ""


def _finish_when_possible(run: Run, state: JobState, reason: str) -> None:
    while True:
        try:
            return run.finish(state, reason)
        except Error as error:
            if not outage_behind(error):
                raise
            connection.close()
            time.sleep(RETRY_SECONDS)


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
            except Error as error:
                logger.info("%s missed a heartbeat: %s", run, error)
                connection.close()
        connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
