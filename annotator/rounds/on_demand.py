"""Bringing the model up to date now, for commands that wait for it."""

from collections.abc import Callable

import numpy as np

from annotator.core.errors import Refusal
from annotator.images.models import images_for_test
from annotator.jobs.kinds import JobKind
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.status import queues_served_here
from annotator.jobs.waiting import run_and_wait
from annotator.projects.models import Project
from annotator.rounds.deep.triggers import request_deep_round
from annotator.rounds.embedding import share_jobs
from annotator.rounds.features import active_body, unembedded_ids
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND, READ_NAMES, TESTING
from annotator.rounds.models import ModelVersion
from annotator.rounds.names import unread_names
from annotator.rounds.new_body.requests import consider_strong_body, unfinished_jobs
from annotator.rounds.order import first_images
from annotator.rounds.versions import latest_version


def train_now(
    project: Project, tell: Callable[[str], None] = lambda news: None
) -> ModelVersion | None:
    """Wait for the final body, embed what is new and run a quick round.

    None while there is nothing to learn from.
    """
    if not project.images.exists():
        raise Refusal(f"'{project.slug}' has no images. Add some with `samekind import-images`.")
    consider_strong_body(project, rested=True)
    if coming := unfinished_jobs(project):
        # A trial needs the present body's features. With no answers, there is no trial.
        if project.statements.exists():
            embed_now(project, first_images(project))
        for job in coming:
            try:
                tell(_wait_for(job).result["summary"])
            except Refusal as refusal:
                tell(f"The present model stays. {refusal}")
    embed_now(project)
    if unread_names(active_body(project)):
        _run(READ_NAMES, project)
    _run(QUICK_ROUND, project)
    while images_for_test(project).exists() and not _run(TESTING, project).result["finished"]:
        pass
    return latest_version(project)


def train_deep_now(project: Project) -> str:
    """Run a deep round, or wait for the one under way, and say how it went."""
    return _wait_for(request_deep_round(project)).result["summary"]


def embed_now(
    project: Project,
    only: np.ndarray | None = None,
    between_slices: Callable[[], None] = lambda: None,
) -> None:
    """Through the embedding job, so that no image is embedded twice."""
    while len(waiting := unembedded_ids(active_body(project))):
        if only is not None and not np.isin(only, waiting).any():
            return
        between_slices()
        _run(EMBEDDING, project)
        for job in share_jobs(project):
            _wait_for(job)


def _run(kind: JobKind, project: Project) -> Job:
    return _wait_for(enqueue(kind, project, wake_worker=kind.queue in queues_served_here()))


def _wait_for(job: Job) -> Job:
    return run_and_wait(job, leave_to_workers=True)
