"""Asking for work, and calling it off."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, connection, transaction
from django.utils import timezone

from annotator.core import sql
from annotator.jobs.kinds import KINDS, JobKind
from annotator.jobs.models import Job, JobState
from annotator.projects.models import Project

logger = logging.getLogger(__name__)

RACES_LOST = 3


def enqueue(
    kind: JobKind,
    project: Project,
    params: dict[str, Any] | None = None,
    *,
    user: User | None = None,
    wake_worker: bool = True,
) -> Job:
    """Add a job, or return the waiting one of a kind that coalesces.

    The row is part of the caller's transaction; a worker is woken after it commits.
    """
    where = "project_id = %s AND kind = %s AND state = 'queued'"
    # Held back from workers until the commit. Otherwise it could run without seeing the change.
    lock = connection.in_atomic_block
    for tries_left in reversed(range(RACES_LOST)):
        if kind.coalesces and (rivals := sql.select(Job, where, project.pk, kind.name, lock=lock)):
            return rivals[0]
        job = Job(project=project, kind=kind.name, coalesces=kind.coalesces, created_by=user)
        job.params = params or {}
        try:
            with transaction.atomic():
                job.save()
            break
        except IntegrityError:  # A rival came first, and a worker may have taken it already.
            if not tries_left:
                raise
    if wake_worker:
        transaction.on_commit(lambda: wake(job))
    return job


def wake(job: Job) -> bool:
    """Send a worker the job's message, and say whether the broker took it."""
    # Imported late: Celery takes longer to load than many commands take to run.
    from annotator.jobs.broker import TASK_NAME, application

    try:
        application().send_task(TASK_NAME, args=[job.pk], queue=KINDS[job.kind].queue.value)
    except Exception as error:
        logger.warning("The broker is away, so job %s waits for the sweeper: %s", job.pk, error)
        return False
    return True


def cancel(job: Job) -> None:
    """A waiting job ends at once; a running one when it next reports progress."""
    this = Job.objects.filter(pk=job.pk)
    this.filter(state=JobState.QUEUED).update(state=JobState.CANCELLED, finished_at=timezone.now())
    this.filter(state=JobState.RUNNING).update(cancel_requested=True)
    job.refresh_from_db()


def latest_job(kind: JobKind, project: Project) -> Job | None:
    return Job.objects.filter(project=project, kind=kind.name).order_by("-id").first()
