"""Where a deep round's checkpoints wait, on the worker's own disk, in case it is killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotator import home
from annotator.jobs.models import Job
from annotator.jobs.running import Cancelled, Run
from annotator.projects.models import Project


@contextmanager
def checkpoint_folder(job: Run) -> Iterator[Path]:
    """One for each project. It outlives a worker that is stopped, but not a round that ends."""
    root = home.create() / "checkpoints"
    folder = root / str(job.project.pk)
    folder.mkdir(parents=True, exist_ok=True)
    _forget_deleted_projects(root)
    try:
        yield folder
    except (Exception, Cancelled):
        taken_over = Job.objects.filter(pk=job.job.pk).exclude(runner=job.job.runner).exists()
        if not taken_over:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    shutil.rmtree(folder, ignore_errors=True)


def _forget_deleted_projects(root: Path) -> None:
    living = set(map(str, Project.objects.values_list("pk", flat=True)))
    for folder in root.iterdir():
        if folder.name not in living:
            shutil.rmtree(folder, ignore_errors=True)
