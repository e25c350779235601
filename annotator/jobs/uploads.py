"""Files that a request hands to a job. They wait in storage, as the worker may be elsewhere."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.core.outages import outage_behind
from annotator.projects.models import Project

KEPT_FOR = timedelta(days=1)


def uploads_folder(project: Project) -> str:
    return f"{filestore.project_folder(project.pk)}/uploads"


def _stem(project: Project, moment: datetime) -> str:
    """Names sort by time, so one listing tells which are old."""
    return f"{uploads_folder(project)}/{moment:%Y%m%d%H%M%S%f}"


def keep_uploads(project: Project, files: Iterable[File]) -> list[str]:
    """Their names in storage, for a job's parameters."""
    now = timezone.now()
    delete_uploads(project, before=now - KEPT_FOR)
    stem = _stem(project, now)
    return [default_storage.save(f"{stem}-{secrets.token_hex(8)}", file) for file in files]


def read_upload(name: str) -> bytes:
    try:
        return filestore.read(name)
    except FileNotFoundError:
        raise Refusal("The uploaded file is no longer kept. Upload it again.") from None


@contextmanager
def using_up(names: Iterable[str]) -> Iterator[None]:
    """Delete these uploads after the block, unless the job is interrupted and may run again."""
    spent = False
    try:
        yield
        spent = True
    except Exception as error:
        spent = not outage_behind(error)
        raise
    finally:
        for name in names if spent else ():
            default_storage.delete(name)


def delete_uploads(project: Project, before: datetime) -> None:
    for name in filestore.listing(uploads_folder(project))[1]:
        if name < _stem(project, before):
            default_storage.delete(name)
