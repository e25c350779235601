"""A worker process: Celery's solo pool, with a sweeper thread beside it."""

import logging
import os
import threading
import time
from datetime import timedelta

from django.db import close_old_connections, connection
from django.utils import timezone

from annotator.jobs.celery import TASK_NAME, application
from annotator.jobs.kinds import KINDS, Queue
from annotator.jobs.models import Job, JobState, Worker
from annotator.jobs.recovery import requeue_abandoned, wake_waiting
from annotator.jobs.running import run_job, runner_name
from training.deep.supervisor import lower_priority

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 5
_busy = threading.Lock()


def handle_message(job_id: int) -> None:
    close_old_connections()
    with _busy:
        if job := Job.objects.filter(pk=job_id, state=JobState.QUEUED).first():
            gathered = (timezone.now() - job.created_at).total_seconds()
            time.sleep(max(0, KINDS[job.kind].gather_seconds - max(0, gathered)))
            run_job(job_id)


def sweep(queues: list[str]) -> None:
    now = timezone.now()
    Worker.objects.update_or_create(name=runner_name(), defaults={"queues": queues, "seen_at": now})
    Worker.objects.filter(seen_at__lt=now - timedelta(days=1)).delete()
    requeue_abandoned()
    # A busy worker would only pile up copies of messages that it has yet to read.
    if not _busy.locked():
        wake_waiting(queues)


def _keep_sweeping(queues: list[str]) -> None:
    while True:
        try:
            sweep(queues)
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
            connection.close()
        time.sleep(SWEEP_SECONDS)


def run_worker(queues: list[str]) -> None:
    if queues == [Queue.SLOW]:
        lower_priority(os.getpid())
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
