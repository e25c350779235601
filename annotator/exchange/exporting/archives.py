"""Exports made in the background, kept in storage as zips, and downloaded from there."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import QuerySet
from django.http import FileResponse, Http404, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from annotator.core.filestore import project_folder
from annotator.exchange.exporting.building import build_export, describe_counts
from annotator.exchange.exporting.options import PAIR_FORMATS, ExportOptions
from annotator.exchange.job_kinds import EXPORT
from annotator.exchange.pairing.exposure import Exposure
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.jobs.scratch import scratch_folder
from annotator.projects.access import Access
from annotator.projects.models import Project

KEPT_EXPORTS = 10

COMPRESSIBLE = (".csv", ".jsonl", ".json", ".md")


class NotAccepted(Exception):
    """The owner has yet to see what these pairs give away."""


def run_export(run: Run) -> dict[str, Any]:
    options = ExportOptions(**run.params["options"])
    result: dict[str, Any] = {"format": options.format, "ready": False}

    def show_exposure(exposure: Exposure) -> None:
        result["exposure"] = asdict(exposure) | {"sentences": exposure.sentences()}
        if not (options.disjoint or run.params["accept_exposure"]):
            raise NotAccepted

    with scratch_folder(run.job) as scratch, suppress(NotAccepted):
        folder, archive = scratch / "export", scratch / "export.zip"
        folder.mkdir()
        manifest = build_export(run.project, options, folder, run.progress, show_exposure)
        # Folders hold images, without which the table is no use. Other files only describe it.
        lone_table = None if any(map(Path.is_dir, folder.iterdir())) else manifest.get("table")
        _pack(folder, archive, run)
        _store(archive, run)
        result |= manifest | {"ready": True, "bytes": archive.stat().st_size}
        result |= {"table": lone_table, "summary": describe_counts(manifest.get("counts", {}))}
    return result


def _pack(folder: Path, archive: Path, run: Run) -> None:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    with zipfile.ZipFile(archive, "w") as packed:
        for done, file in enumerate(files):
            run.progress(done, len(files), "Packing")
            method = zipfile.ZIP_DEFLATED if file.suffix in COMPRESSIBLE else zipfile.ZIP_STORED
            packed.write(file, file.relative_to(folder), method)
            file.unlink()  # so that the disk need not hold the export twice


def _store(archive: Path, run: Run) -> None:
    name = archive_name(run.job)
    default_storage.delete(name)  # left by an attempt that crashed
    with archive.open("rb") as stream:
        default_storage.save(name, File(stream))
    for old in exports_of(run.project).filter(finished_at__isnull=False)[KEPT_EXPORTS - 1 :]:
        default_storage.delete(archive_name(old))
        old.delete()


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
