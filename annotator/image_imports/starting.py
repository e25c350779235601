"""Making, starting and discarding imports. The work itself is a background job."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.image_imports.job_kinds import IMPORT
from annotator.images import storage
from annotator.images.models import FOLDERS_ARE_CLASSES, ImageImport, Labels
from annotator.jobs.kinds import NEEDS_PATH
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from training.imaging.files import storable

# How long the uploads of an import that nobody started are kept.
ABANDONED_AFTER = timedelta(days=2)


@transaction.atomic
def start_import(
    project: Project,
    source: str | Path,
    labels: str = Labels.NONE,
    *,
    user: User | None = None,
    wake_worker: bool = True,
    **options: Any,
) -> Job:
    """Import a folder or an archive on this machine. `options` are those of `create_import`."""
    same = project.imports.filter(source=str(existing_path(source)), labels=labels)
    plain = same.filter(
        class_level=None, subject_level=None, has_subject_table=False, capture_gap=None
    )
    origin = None if any(options.values()) else plain.filter(job__state__in=UNFINISHED).first()
    origin = origin or create_import(project, source=source, labels=labels, user=user, **options)
    return begin(origin, user, wake_worker)


def existing_path(source: str | Path) -> Path:
    try:
        path = Path(source).expanduser().resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        raise Refusal(f"There is no folder or file at {storable(str(source))}.") from None
    if storable(str(path)) != str(path):
        raise Refusal(f"The name of {storable(str(path))} is not UTF-8. Rename it.")
    return path


def create_import(
    project: Project,
    *,
    user: User | None,
    source: str | Path = "",
    name: str = "",
    labels: str = Labels.NONE,
    class_level: int | None = None,
    subject_level: int | None = None,
    subject_table: bytes | None = None,
    capture_gap: float | None = None,
) -> ImageImport:
    """An import that waits to be started. Without a `source`, it waits for uploads."""
    if subject_level and subject_table is not None:
        raise Refusal("Take subjects from a folder level or from a table, not both.")
    if capture_gap and (subject_level or subject_table is not None):
        raise Refusal("Take subjects from capture times, a folder level or a table: only one.")
    if class_level and labels not in FOLDERS_ARE_CLASSES:
        raise Refusal("A class level applies only where folders are classes.")
    path = existing_path(source) if source else None
    for abandoned in never_started(project).filter(created_at__lt=timezone.now() - ABANDONED_AFTER):
        discard(abandoned)
    origin = project.imports.create(
        name=(name or (path and path.name) or "Uploaded files")[:500],
        source=str(path or ""),
        labels=labels,
        class_level=class_level or None,
        subject_level=subject_level or None,
        has_subject_table=subject_table is not None,
        capture_gap=capture_gap or None,
        created_by=user,
    )
    if subject_table is not None:
        filestore.put(subject_table_name(origin), subject_table)
    return origin


def subject_table_name(origin: ImageImport) -> str:
    return f"{storage.waiting_folder(origin)}/subjects"


def job_params(origin: ImageImport) -> dict[str, Any]:
    return {"import": origin.pk, NEEDS_PATH: origin.source}


@transaction.atomic
def begin(origin: ImageImport, user: User | None, wake_worker: bool = True) -> Job:
    """Start an import, or carry on one that failed or was cancelled. Safe to repeat."""
    lock_tally(origin.project)
    origin.refresh_from_db()
    if origin.job is None or origin.job.state in (JobState.FAILED, JobState.CANCELLED):
        if origin.job and _has_lost_its_files(origin):
            raise Refusal("This import's uploaded files are no longer kept. Start a new import.")
        params = job_params(origin)
        origin.job = enqueue(IMPORT, origin.project, params, user=user, wake_worker=wake_worker)
        origin.save(update_fields=["job"])
    return origin.job


def _has_lost_its_files(origin: ImageImport) -> bool:
    """Erasing an image deletes the uploads of every stopped import."""
    if origin.has_subject_table and not default_storage.exists(subject_table_name(origin)):
        return True
    return not origin.source and not origin.pieces.exists()


def discard(origin: ImageImport) -> None:
    """Forget an import and its uploads. Images that it has already brought in stay."""
    if origin.job and not origin.job.finished:
        raise Refusal("This import is still running. Stop it first.")
    storage.delete_waiting_files(origin)
    origin.delete()


def never_started(project: Project) -> QuerySet[ImageImport]:
    return project.imports.filter(job=None, file_count=0)
