"""Where a deep round's checkpoints wait, on the worker's own disk, in case it is killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from annotator.jobs.models import Job, JobState
from annotator.jobs.running import Cancelled, Run
from annotator.projects.models import Project
from annotator.rounds.job_kinds import DEEP_ROUND


def _folder_of(project: Project) -> Path:
    return settings.SAMEKIND_HOME / "checkpoints" / str(project.pk)


def delete_idle_checkpoints(project: Project) -> None:
    """They hold pixels. A round that is running deletes its own."""
    if not project.jobs.filter(kind=DEEP_ROUND.name, state=JobState.RUNNING).exists():
        shutil.rmtree(_folder_of(project), ignore_errors=True)


@contextmanager
def checkpoint_folder(run: Run) -> Iterator[Path]:
    """One for each project. It outlives a worker that is stopped, but not a round that ends."""
    folder = _folder_of(run.project)
    folder.mkdir(parents=True, exist_ok=True)
    _forget_deleted_projects(folder.parent)
    try:
        yield folder
    except (Exception, Cancelled):
        taken_over = Job.objects.filter(pk=run.job.pk).exclude(runner=run.job.runner).exists()
        if not taken_over:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def _forget_deleted_projects(root: Path) -> None:
    living = set(map(str, Project.objects.values_list("pk", flat=True)))
    for folder in root.iterdir():
        if folder.name not in living:
            shutil.rmtree(folder, ignore_errors=True)
