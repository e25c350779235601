"""Room on the worker's own disk, for as long as a job runs."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from annotator.jobs.models import UNFINISHED, Job


def _folder(job_id: int | str) -> Path:
    return settings.SAMEKIND_HOME / "tmp" / f"job-{job_id}"


@contextmanager
def scratch_folder(job: Job) -> Iterator[Path]:
    """Named after the job, so that its next attempt clears what a killed one left."""
    delete_abandoned_scratch()
    folder = _folder(job.pk)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def delete_abandoned_scratch() -> None:
    """That of killed jobs which will not run again."""
    pattern = _folder("*")
    # Listed before the jobs, so that none is too new to see.
    folders = set(pattern.parent.glob(pattern.name))
    unfinished = Job.objects.filter(state__in=UNFINISHED).values_list("pk", flat=True)
    for folder in folders.difference(map(_folder, unfinished)):
        shutil.rmtree(folder, ignore_errors=True)
