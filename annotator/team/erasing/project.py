"""Erasing a whole project."""

import time

from annotator.errors import Refusal
from annotator.jobs.models import UNFINISHED
from annotator.jobs.queueing import cancel
from annotator.jobs.recovery import requeue_abandoned
from annotator.projects.models import Project
from annotator.team.erasing.folders import delete_checkpoints, delete_tree

PATIENCE_SECONDS = 15.0
POLL_SECONDS = 0.25


def erase_project(project: Project) -> None:
    """Files first: a crash then leaves a project to erase again, never files that nothing lists."""
    _stop_jobs(project)
    folder = f"projects/{project.pk}"
    delete_tree(folder)
    delete_checkpoints(project)
    project.delete()
    delete_tree(folder)  # A request may have stored a thumbnail meanwhile.


def _stop_jobs(project: Project) -> None:
    """A job that ran on would write new files."""
    requeue_abandoned()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        jobs = list(project.jobs.filter(state__in=UNFINISHED))
        for job in jobs:
            cancel(job)
        if all(job.finished for job in jobs):
            return
        if time.monotonic() > deadline:
            raise Refusal("Work on this project is still stopping. Try again in a minute.")
        time.sleep(POLL_SECONDS)
