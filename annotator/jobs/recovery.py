"""Putting jobs back on their feet after a killed worker or a lost message."""

import socket
from datetime import timedelta

import psutil
from django.db import transaction
from django.utils import timezone

from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import wake

SILENCE_MEANS_DEAD = timedelta(seconds=90)
MAX_ATTEMPTS = 3


def _is_abandoned(job: Job) -> bool:
    host, _, pid = job.runner.rpartition(":")
    if host == socket.gethostname() and not psutil.pid_exists(int(pid)):
        return True
    return job.heartbeat_at is None or job.heartbeat_at < timezone.now() - SILENCE_MEANS_DEAD


@transaction.atomic
def _requeue(job: Job, attempts: int) -> None:
    row = Job.objects.filter(pk=job.pk, state=JobState.RUNNING, runner=job.runner)
    waiting = Job.objects.filter(project_id=job.project_id, kind=job.kind, state=JobState.QUEUED)
    if job.cancel_requested or (job.coalesces and waiting.exists()):
        row.update(state=JobState.CANCELLED, finished_at=timezone.now())
    elif attempts >= MAX_ATTEMPTS:
        error = f"Its worker died {attempts} times. The machine may be short of memory."
        row.update(state=JobState.FAILED, error=error, finished_at=timezone.now())
    else:
        row.update(state=JobState.QUEUED, runner="", attempts=attempts)


def requeue_abandoned() -> None:
    for job in Job.objects.filter(state=JobState.RUNNING):
        if _is_abandoned(job):
            _requeue(job, job.attempts)


def release_jobs_of(runners: list[str]) -> None:
    """Hand back the jobs of workers that were stopped on purpose, which is no failed attempt."""
    for job in Job.objects.filter(state=JobState.RUNNING, runner__in=runners):
        _requeue(job, job.attempts - 1)


def wake_waiting(queues: list[str]) -> None:
    """Send a message again for each job that waits in these queues."""
    kinds = [kind.name for kind in KINDS.values() if kind.queue in queues]
    for job in Job.objects.filter(state=JobState.QUEUED, kind__in=kinds).order_by("id"):
        wake(job)
