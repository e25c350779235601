"""What the workers are doing, for the dashboard."""

import socket
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from annotator.jobs.kinds import Queue
from annotator.jobs.models import UNFINISHED, Job, JobState, Worker
from annotator.jobs.recovery import has_died_here
from annotator.projects.models import Project

SILENCE_MEANS_OFFLINE = timedelta(seconds=30)


@dataclass(frozen=True)
class WorkerStatus:
    online: int
    unserved_queues: list[str]
    active: list[Job]
    # The last job to end of each kind, where it failed.
    failures: list[Job]


def last_failure(project: Project, kind: str) -> Job | None:
    """The last job of this kind to end, if it failed."""
    ended = project.jobs.filter(kind=kind, state__in=[JobState.DONE, JobState.FAILED])
    last = ended.order_by("-id").first()
    return last if last and last.state == JobState.FAILED else None


def online_workers() -> list[Worker]:
    return list(Worker.objects.filter(seen_at__gt=timezone.now() - SILENCE_MEANS_OFFLINE))


def queues_served_here() -> set[str]:
    here = (each for each in online_workers() if each.name.startswith(f"{socket.gethostname()}:"))
    return {queue for worker in here if not has_died_here(worker.name) for queue in worker.queues}


def worker_status(project: Project) -> WorkerStatus:
    workers = online_workers()
    served = {queue for worker in workers for queue in worker.queues}
    failed_kinds = set(project.jobs.filter(state=JobState.FAILED).values_list("kind", flat=True))
    return WorkerStatus(
        online=len(workers),
        unserved_queues=[queue.value for queue in Queue if queue not in served],
        active=list(project.jobs.filter(state__in=UNFINISHED).order_by("id")),
        failures=[job for kind in sorted(failed_kinds) if (job := last_failure(project, kind))],
    )
