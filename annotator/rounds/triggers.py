"""When rounds and embedding run. Nobody presses a button."""

from datetime import datetime, timedelta
from typing import Any

from django.dispatch import receiver
from django.utils import timezone

from annotator.core.arrays import DamagedFile
from annotator.images.models import images_for_test
from annotator.jobs.kinds import JobKind
from annotator.jobs.models import UNFINISHED, Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import job_ended
from annotator.jobs.status import last_failure
from annotator.knowledge.labels import stored_settled
from annotator.projects.models import Project
from annotator.projects.revisions import evidence_changed
from annotator.rounds.job_kinds import EMBEDDING, EMBEDDING_SHARE, QUICK_ROUND, READ_NAMES, TESTING
from annotator.rounds.models import Body, ModelVersion
from annotator.rounds.names import unread_names
from annotator.rounds.new_body.requests import consider_strong_body
from annotator.rounds.pruning import prune_expired_contenders
from annotator.rounds.testing import run_on_test_images
from annotator.rounds.versions import latest_version

RETRY_EMBEDDING_AFTER = timedelta(minutes=1)


@receiver(evidence_changed)
def request_round(project: Project, new_images: bool = False, **signal: Any) -> None:
    """Runs in the transaction that changed the evidence, so no change goes without its round."""
    enqueue(EMBEDDING if new_images else QUICK_ROUND, project)


def request_embedding(body: Body) -> None:
    """For images that a round found unembedded. A body that failed to load is given a rest."""
    project = body.project
    under_way = project.jobs.filter(kind=EMBEDDING.name, state__in=UNFINISHED).exists()
    if not under_way and not has_just_failed(project, EMBEDDING, since=body.created_at):
        enqueue(EMBEDDING, project)


def request_names(body: Body) -> None:
    """For class names that are new to a body that reads text."""
    if unread_names(body) and not has_just_failed(body.project, READ_NAMES):
        enqueue(READ_NAMES, body.project)


def try_on_test_images(version: ModelVersion) -> None:
    """At once where their features are ready, so that a new version shows both of its scores."""
    project = version.project
    if not version.class_ids or not images_for_test(project).exists():
        return
    if not run_on_test_images(version.body, [version]) and not has_just_failed(project, TESTING):
        enqueue(TESTING, project)


@receiver(job_ended)
def request_testing(job: Job, **signal: Any) -> None:
    """After an import. Test images are no evidence, so they set off no round."""
    if "import" in job.params and images_for_test(job.project).exists():
        enqueue(TESTING, job.project)


@receiver(job_ended)
def resume_goal(job: Job, **signal: Any) -> None:
    """No check begins while an import runs, and the import's own round may have come too soon."""
    if "import" in job.params and job.project.has_goal:
        enqueue(QUICK_ROUND, job.project)


def has_just_failed(project: Project, kind: JobKind, since: datetime | None = None) -> bool:
    failure = last_failure(project, kind.name)
    rest_began = max(since or project.created_at, timezone.now() - RETRY_EMBEDDING_AFTER)
    return bool(failure and failure.finished_at and failure.finished_at > rest_began)


@receiver(job_ended)
def sweep_up_after_share(job: Job, **signal: Any) -> None:
    """However a share's slice ends, the main job looks for images that are left in none."""
    if job.kind == EMBEDDING_SHARE.name:
        enqueue(EMBEDDING, job.project)


@receiver(job_ended)
def replace_damaged_model(job: Job, refusal: Exception | None, **signal: Any) -> None:
    """A prediction or an export has found the damage. A round makes a sound version."""
    if isinstance(refusal, DamagedFile) and job.kind != QUICK_ROUND.name:
        enqueue(QUICK_ROUND, job.project)


def catch_up() -> None:
    """On start: try again whatever failed last time. It costs little where nothing is due."""
    prune_expired_contenders()
    for project in Project.objects.filter(tally__image_count__gt=0):
        for kind in (EMBEDDING, READ_NAMES, QUICK_ROUND, TESTING):
            if last_failure(project, kind.name):
                enqueue(kind, project)
        if (version := latest_version(project)) and stored_settled(version) is None:
            enqueue(QUICK_ROUND, project)
        consider_strong_body(project, rested=True)
