"""An uploaded file waits in storage while jobs preview and then import it."""

from dataclasses import asdict
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.exchange.importing.importer import import_answers
from annotator.exchange.importing.sources import table_in
from annotator.exchange.job_kinds import IMPORT_ANSWERS
from annotator.exchange.parsing.options import Ambiguous, Options
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.jobs.uploads import keep_uploads, read_upload
from annotator.projects.access import Access
from annotator.projects.models import Project
from annotator.tables import TableError
from annotator.tables.reading import MAX_BYTES


def start_import(access: Access, upload: UploadedFile, options: Options, preview: bool) -> Job:
    if (upload.size or 0) > MAX_BYTES:
        raise Refusal(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it in parts.")
    (stored,) = keep_uploads(access.project, [upload])
    params = {"stored": stored, "name": upload.name, "options": asdict(options), "preview": preview}
    return enqueue(IMPORT_ANSWERS, access.project, params, user=access.user)


def read_again(access: Access, earlier: Job, preview: bool, **changes: object) -> Job:
    """Another job on the same upload: with a doubt settled, or this time for real."""
    params = earlier.params | {"options": earlier.params["options"] | changes, "preview": preview}
    return enqueue(IMPORT_ANSWERS, access.project, params, user=access.user)


def import_jobs(project: Project) -> QuerySet[Job]:
    """Those that have an upload."""
    return project.jobs.filter(kind=IMPORT_ANSWERS.name, params__has_key="stored")


def record_import(project: Project, report: dict[str, Any]) -> None:
    """One that a command has done by itself. Webhooks learn of imports from their jobs."""
    project.jobs.create(
        kind=IMPORT_ANSWERS.name, state=JobState.DONE, result=report, finished_at=timezone.now()
    )


def run_import(run: Run) -> dict[str, Any]:
    """A fault in the file fails an import, but is a preview's result."""
    params, user = run.params, run.job.created_by
    options, preview = Options(**params["options"]), params["preview"]
    try:
        content = table_in(read_upload(params["stored"]))
        return import_answers(
            run.project, params["name"], content, options, preview=preview, user=user
        )
    except TableError as error:
        if not preview:
            raise Refusal(f"Nothing was imported. {error}") from error
        problem: dict[str, Any] = {"errors": str(error).split("\n")}
        if isinstance(error, Ambiguous):
            problem |= {"option": error.option, "choices": error.choices}
        return problem
