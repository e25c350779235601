"""When rounds and embedding run. Nobody presses a button."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from annotator.jobs.models import UNFINISHED
from annotator.jobs.queueing import enqueue
from annotator.jobs.status import last_failure
from annotator.projects.models import Project
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND
from annotator.rounds.models import Body

RETRY_EMBEDDING_AFTER = timedelta(minutes=1)


def request_round(project: Project, new_images: bool = False, **signal: Any) -> None:
    """Runs in the transaction that changed the evidence, so no change goes without its round."""
    enqueue(EMBEDDING if new_images else QUICK_ROUND, project)


def request_embedding(body: Body) -> None:
    """For images that a round found unembedded. A body that failed to load is given a rest."""
    project = body.project
    failure = last_failure(project, EMBEDDING.name)
    failed_at = failure.finished_at if failure else None
    rest_began = max(body.created_at, timezone.now() - RETRY_EMBEDDING_AFTER)
    under_way = project.jobs.filter(kind=EMBEDDING.name, state__in=UNFINISHED).exists()
    if not under_way and not (failed_at and failed_at > rest_began):
        enqueue(EMBEDDING, project)


def catch_up() -> None:
    """On start: try again whatever failed last time. It costs little where nothing is due."""
    for project in Project.objects.filter(tally__image_count__gt=0):
        for kind in (EMBEDDING, QUICK_ROUND):
            if last_failure(project, kind.name):
                enqueue(kind, project)
