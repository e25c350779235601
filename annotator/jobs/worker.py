"""A worker process: Celery's solo pool, with a sweeper thread beside it."""

import logging
import os
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from celery.exceptions import SecurityWarning
from django.db import close_old_connections, connection
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.core.outages import outage_behind
from annotator.jobs.broker import TASK_NAME, application
from annotator.jobs.kinds import KINDS, NEEDS_PATH, Queue
from annotator.jobs.models import Job, JobState, Worker
from annotator.jobs.recovery import (
    has_died_here,
    requeue_abandoned,
    retry_those_that_must_succeed,
    swept,
    wake_waiting,
)
from annotator.jobs.running import run_job, runner_name
from annotator.jobs.status import queues_served_here
from training.deep.supervisor import lower_priority

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5
BELOW_THE_WEB_SERVER = 7  # niceness: people wait for requests, and nobody for a round
_busy = threading.Lock()


def handle_message(job_id: int) -> None:
    close_old_connections()
    with _busy, _surviving(f"Job {job_id} could not be taken"):
        job = Job.objects.filter(pk=job_id, state=JobState.QUEUED).first()
        if job and _can_run_here(job):
            gathered = (timezone.now() - job.created_at).total_seconds()
            time.sleep(max(0, KINDS[job.kind].gather_seconds - max(0, gathered)))
            run_job(job_id, patient=True)


def _can_run_here(job: Job) -> bool:
    """With SQLite there is no other machine, so the job runs and says what is missing."""
    path = job.params.get(NEEDS_PATH)
    if not path or connection.vendor == "sqlite" or os.access(path, os.F_OK):
        return True
    waiting = Job.objects.filter(pk=job.pk, state=JobState.QUEUED)
    waiting.update(message=f"Waiting for a worker that can see {path}")
    return False


@contextmanager
def _surviving(what: str) -> Iterator[None]:
    """The next sweep tries again, on a new connection."""
    try:
        yield
    except Exception as error:
        outage = outage_behind(error)
        logger.warning("%s. %s", what, outage or "", exc_info=not outage)
        connection.close()


def sweep(queues: list[str]) -> None:
    now = timezone.now()
    Worker.objects.update_or_create(name=runner_name(), defaults={"queues": queues, "seen_at": now})
    for worker in Worker.objects.all():
        if has_died_here(worker.name) or worker.seen_at < now - timedelta(days=1):
            worker.delete()
    requeue_abandoned()
    retry_those_that_must_succeed()
    # A busy worker would only pile up copies of messages that it has yet to read.
    if not _busy.locked():
        wake_waiting(queues)
    swept.send(Worker, queues=queues)


def _keep_sweeping(queues: list[str]) -> None:
    while True:
        with _surviving("The sweep failed"):
            sweep(queues)
        time.sleep(SWEEP_SECONDS)


def require_workers_here(queues: list[str]) -> None:
    machine = runner_name().rpartition(":")[0]
    if missing := set(queues) - queues_served_here():
        raise Refusal(f"No worker on {machine} serves: {', '.join(sorted(missing))}.")


def run_worker(queues: list[str]) -> None:
    if queues == [Queue.SLOW]:
        lower_priority(os.getpid())
    else:
        lower_priority(os.getpid(), BELOW_THE_WEB_SERVER)
    logger.info("Worker %s serves: %s", runner_name(), ", ".join(queues))
    # Its advice is an option that this command lacks, and a message here is only a job's id.
    warnings.filterwarnings("ignore", ".*superuser privileges", SecurityWarning)
    app = application()
    app.task(name=TASK_NAME)(handle_message)
    threading.Thread(target=_keep_sweeping, args=[queues], daemon=True).start()
    # Solo, because a forked child can neither use CUDA nor start processes of its own.
    app.Worker(
        pool="solo",
        concurrency=1,
        queues=queues,
        hostname=runner_name(),
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()
