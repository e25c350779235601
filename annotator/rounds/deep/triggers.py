"""When a deep round runs: on request, and by itself on a GPU as the answers grow."""

from typing import Any

from django.contrib.auth.models import User

from annotator.jobs.models import UNFINISHED, Job
from annotator.jobs.queueing import enqueue, latest_job
from annotator.projects.models import Project, Tally
from annotator.rounds.job_kinds import DEEP_ROUND, GPU_CHECK
from annotator.rounds.models import ModelVersion, VersionKind

FIRST_ANSWERS = 200
GROWTH = 1.5


def current_round(project: Project) -> Job | None:
    """The one that is running or waiting, or else the last to end."""
    unfinished = project.jobs.filter(kind=DEEP_ROUND.name, state__in=UNFINISHED).order_by("id")
    return unfinished.first() or latest_job(DEEP_ROUND, project)


def request_deep_round(project: Project, user: User | None = None, automatic: bool = False) -> Job:
    """A round that is already under way serves the request."""
    job = current_round(project)
    if job and not job.finished and not job.cancel_requested:
        return job
    answer_count = Tally.objects.get(project=project).answer_count
    params = {"answer_count": answer_count, "automatic": automatic}
    return enqueue(DEEP_ROUND, project, params, user=user)


def consider_deep_round(version: ModelVersion, **signal: Any) -> None:
    """After each new version. A round that lost or was cancelled also waits for more answers."""
    if version.answer_count < FIRST_ANSWERS:
        return
    jobs = [latest_job(kind, version.project) for kind in (DEEP_ROUND, GPU_CHECK)]
    last = max((job.params.get("answer_count", 0) for job in jobs if job), default=0)
    if version.kind == VersionKind.QUICK and version.answer_count >= GROWTH * last:
        enqueue(GPU_CHECK, version.project, {"answer_count": version.answer_count})
