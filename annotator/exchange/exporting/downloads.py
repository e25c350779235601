"""Asking for an export in the background, and fetching it."""

import zipfile
from collections.abc import Iterator
from dataclasses import asdict

from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotator.core.filestore import project_folder
from annotator.exchange.exporting.options import PAIR_FORMATS, ExportOptions
from annotator.exchange.job_kinds import EXPORT
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.projects.access import Access
from annotator.projects.models import Project

KEPT_EXPORTS = 10


def start_export(access: Access, options: ExportOptions, accept_exposure: bool = False) -> Job:
    params = {"options": asdict(options), "accept_exposure": accept_exposure}
    return enqueue(EXPORT, access.project, params, user=access.user)


def exports_of(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=EXPORT.name).order_by("-id")


def archives_folder(project_id: int) -> str:
    return f"{project_folder(project_id)}/exports"


def archive_name(job: Job) -> str:
    return f"{archives_folder(job.project_id)}/{job.pk}.zip"


def is_ready(job: Job) -> bool:
    if job.state != JobState.DONE or not job.result["ready"]:
        return False
    # Pairs exported before the project became private still have their paths.
    too_open = (
        job.project.private
        and job.result["format"] in PAIR_FORMATS
        and not job.result.get("private")
    )
    return not too_open and default_storage.exists(archive_name(job))


def download(job: Job, table_only: bool) -> HttpResponseBase:
    if not is_ready(job) or (table_only and not job.result["table"]):
        raise Http404("This export is not ready, or is no longer kept.")
    if table_only:
        table = job.result["table"]
        kind = "text/csv; charset=utf-8" if table.endswith(".csv") else "application/octet-stream"
        headers = {"Content-Disposition": content_disposition_header(True, table)}
        return StreamingHttpResponse(_unpack(archive_name(job), table), kind, headers=headers)
    name = "pairs" if job.result.get("private") else f"{job.project.slug}-{job.result['format']}"
    stream = default_storage.open(archive_name(job))
    return FileResponse(stream, as_attachment=True, filename=f"{name}.zip")


def _unpack(archive: str, member: str) -> Iterator[bytes]:
    with default_storage.open(archive) as stream, zipfile.ZipFile(stream).open(member) as table:
        yield from iter(lambda: table.read(2**16), b"")
