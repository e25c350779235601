"""Putting jobs back on their feet after a killed worker or a lost message."""

import logging
import socket
import time
from contextlib import suppress
from datetime import datetime, timedelta

import psutil
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils import timezone

from annotator.jobs.kinds import KINDS
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import cancel, wake

logger = logging.getLogger(__name__)

SILENCE_MEANS_DEAD = timedelta(seconds=90)
WAKING_SECONDS = 30
MAX_ATTEMPTS = 3
REST_BEFORE_RETRY = timedelta(minutes=5)
# Until then a job is left to its first message, or to the command that made it to run itself.
MESSAGE_IS_LATE = timedelta(seconds=3)

# Sent with its `queues` by every worker, every few seconds. A receiver must return at once.
swept = Signal()
# For each silent job: its last heartbeat, and when this process first found that overdue.
_silences: dict[int, tuple[datetime, float]] = {}


def has_died_here(runner: str) -> bool:
    """On its own machine a worker's death shows at once. Elsewhere only its silence does."""
    host, _, pid = runner.rpartition(":")
    return host == socket.gethostname() and not psutil.pid_exists(int(pid))


def _is_abandoned(job: Job) -> bool:
    if has_died_here(job.runner) or job.heartbeat_at is None:
        return True
    if job.heartbeat_at >= timezone.now() - SILENCE_MEANS_DEAD:
        _silences.pop(job.pk, None)
        return False
    if job.runner.rpartition(":")[0] != socket.gethostname():
        return True
    # This machine may have slept, and its worker then needs a moment to be heard again.
    heartbeat, noticed = _silences.get(job.pk, (None, 0))
    if heartbeat != job.heartbeat_at:
        _silences[job.pk] = job.heartbeat_at, (noticed := time.monotonic())
    return time.monotonic() - noticed >= WAKING_SECONDS


def requeue(job: Job, attempts: int) -> None:
    row = Job.objects.filter(pk=job.pk, state=JobState.RUNNING, runner=job.runner)
    if attempts >= MAX_ATTEMPTS and not job.cancel_requested:
        error = f"Its worker died {attempts} times. The machine may be short of memory."
        row.update(state=JobState.FAILED, error=error, finished_at=timezone.now())
        return
    # The constraint refuses it where a job of a kind that coalesces is waiting to take its place.
    with suppress(IntegrityError), transaction.atomic():
        row.filter(cancel_requested=False).update(
            state=JobState.QUEUED, runner="", attempts=attempts
        )
    row.update(state=JobState.CANCELLED, finished_at=timezone.now())


def requeue_abandoned() -> None:
    for job in Job.objects.filter(state=JobState.RUNNING):
        if _is_abandoned(job):
            logger.warning("Job %s, %s, has lost its worker %s", job.pk, job.kind, job.runner)
            requeue(job, job.attempts)


def retry_those_that_must_succeed() -> None:
    due = Job.objects.filter(
        kind__in=[kind.name for kind in KINDS.values() if kind.must_succeed],
        state__in=[JobState.FAILED, JobState.CANCELLED],
        finished_at__lt=timezone.now() - REST_BEFORE_RETRY,
    )
    if due.exists():  # Even an update of no rows would take SQLite's write lock.
        due.update(
            state=JobState.QUEUED, attempts=0, cancel_requested=False, error="", finished_at=None
        )


def release_jobs_of(runners: list[str]) -> None:
    """Hand back the jobs of workers that were stopped on purpose, which is no failed attempt."""
    for job in Job.objects.filter(state=JobState.RUNNING, runner__in=runners):
        requeue(job, job.attempts - 1)


def wake_waiting(queues: list[str]) -> None:
    """Send a message again for each job that waits in these queues."""
    kinds = [kind.name for kind in KINDS.values() if kind.queue in queues]
    waiting = Job.objects.filter(state=JobState.QUEUED, kind__in=kinds).order_by("id")
    for job in waiting.filter(created_at__lt=timezone.now() - MESSAGE_IS_LATE):
        if not wake(job):
            break


def stop_jobs(jobs: QuerySet[Job], seconds: float) -> bool:
    """Cancel these jobs and any that they start, and say whether all ended in that time."""
    requeue_abandoned()
    deadline = time.monotonic() + seconds
    while True:
        unfinished = list(jobs.filter(state__in=UNFINISHED))
        for job in unfinished:
            cancel(job)
        if all(job.finished for job in unfinished):
            return True
        if time.monotonic() > deadline:
            return False
        time.sleep(0.25)
