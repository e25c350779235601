"""Asking for another body, and calling it off. Safe in the web process."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import cancel, enqueue, latest_job
from annotator.projects.changes import change_settings
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.rounds.job_kinds import NEW_BODY, TRY_BODIES
from annotator.rounds.new_body.short_list import Contender

RETRY_AFTER = timedelta(minutes=30)


def wants_strong_body(project: Project) -> bool:
    wanting = Project.objects.filter(automatic_body=True, tally__image_count__gt=0)
    return wanting.exclude(body=settings.SAMEKIND_STRONG_BODY).filter(pk=project.pk).exists()


def is_wanted(job: Job) -> bool:
    """Not once somebody has set a body or a size since it was asked for."""
    if job.params.get("automatic"):
        return wants_strong_body(job.project)
    return Project.objects.filter(pk=job.project_id, **job.params["replacing"]).exists()


def consider_strong_body(project: Project, rested: bool = False) -> None:
    """Start it where it is due. A failed or cancelled try is given a rest, unless `rested`."""
    if not wants_strong_body(project):
        return
    last = latest_job(NEW_BODY, project)
    if last and not (last.finished or last.cancel_requested):
        return
    if rested or not (last and _is_resting(last)):
        enqueue(NEW_BODY, project, {"source": settings.SAMEKIND_STRONG_BODY, "automatic": True})


def _is_resting(job: Job) -> bool:
    stopped = job.state == JobState.FAILED or job.cancel_requested or not job.started_at
    return stopped and timezone.now() - (job.finished_at or timezone.now()) < RETRY_AFTER


@transaction.atomic
def accept_strong_body(project: Project) -> None:
    """It still has to pass its trial."""
    change_settings(project, {"automatic_body": True})
    consider_strong_body(project, rested=True)


@transaction.atomic
def keep_present_body(project: Project) -> None:
    change_settings(project, {"automatic_body": False})
    for job in unfinished_jobs(project):
        cancel(job)
    last = latest_job(NEW_BODY, project)
    if last and last.finished:  # The owner has seen how it ended.
        project.jobs.filter(pk=last.pk).update(result=last.result | {"dismissed": True})


@transaction.atomic
def switch_body(project: Project, source: str, user: User, image_size: int | None = None) -> Job:
    """The owner's choice, so there is no trial. With no size given, the model runs at its own."""
    keep_present_body(project)
    replacing = {"body": project.body, "image_size": project.image_size}
    params = {"source": source, "image_size": image_size, "replacing": replacing}
    return enqueue(NEW_BODY, project, params, user=user)


@transaction.atomic
def request_comparison(project: Project, contenders: list[Contender], user: User) -> Job:
    """The present body is always in it."""
    if not lock_tally(project).image_count:
        raise Refusal("There are no images to try a model on. Import some first.")
    if (last := latest_job(TRY_BODIES, project)) and not (last.finished or last.cancel_requested):
        raise Refusal("Other models are being tried already. Wait for that, or cancel it.")
    listed = [list(each) for each in dict.fromkeys(contenders)]
    return enqueue(TRY_BODIES, project, {"contenders": listed}, user=user)


def unfinished_jobs(project: Project) -> list[Job]:
    return list(project.jobs.filter(kind=NEW_BODY.name, state__in=UNFINISHED).order_by("id"))
