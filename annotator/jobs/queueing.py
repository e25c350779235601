"""Asking for work, and calling it off."""

import logging
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.prepared import prepared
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
    waiting = _waiting_held_back if connection.in_atomic_block else _waiting
    for tries_left in reversed(range(RACES_LOST)):
        if kind.coalesces and (rivals := waiting(project.pk, kind.name)):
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


@prepared
def _waiting(project: int, kind: str) -> QuerySet[Job]:
    return Job.objects.filter(project=project, kind=kind, state=JobState.QUEUED)


@prepared
def _waiting_held_back(project: int, kind: str) -> QuerySet[Job]:
    """From workers, until the commit. Otherwise it could run without seeing the change."""
    return Job.objects.select_for_update().filter(project=project, kind=kind, state=JobState.QUEUED)


def wake(job: Job) -> bool:
    """Send a worker the job's message, and say whether the broker took it."""
    # Imported late: Celery takes longer to load than many commands take to run.
    from annotator.jobs.celery import TASK_NAME, application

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
