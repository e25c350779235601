"""Bringing the model up to date now, for commands that wait for it."""

from annotator.errors import Refusal
from annotator.jobs.queueing import enqueue
from annotator.jobs.waiting import run_and_wait
from annotator.projects.models import Project
from annotator.rounds.deep.triggers import request_deep_round
from annotator.rounds.features import active_body, unembedded_ids
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND
from annotator.rounds.lanes import lane_jobs
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import latest_version


def train_now(project: Project) -> ModelVersion | None:
    """Embed what is new and run a quick round. None while there is nothing to learn from."""
    if not project.images.exists():
        raise Refusal(f"'{project.slug}' has no images. Add some with `samekind import-images`.")
    while len(unembedded_ids(active_body(project))):
        run_and_wait(enqueue(EMBEDDING, project, wake_worker=False))
        for job in lane_jobs(project):
            run_and_wait(job)
    run_and_wait(enqueue(QUICK_ROUND, project, wake_worker=False))
    return latest_version(project)


def train_deep_now(project: Project) -> str:
    """Run a deep round, or wait for the one under way, and say how it went."""
    return run_and_wait(request_deep_round(project)).result["summary"]
