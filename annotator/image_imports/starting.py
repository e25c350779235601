"""Making, starting and discarding imports. The work itself is a background job."""

from datetime import timedelta
from importlib.util import find_spec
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
from annotator.image_imports.locations import location_of, location_to_keep
from annotator.images import storage
from annotator.images.models import FOLDERS_ARE_CLASSES, ImageImport, Labels
from annotator.images.sources import is_bucket
from annotator.jobs.kinds import NEEDS_PATH
from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally

# How long the uploads of an import that nobody started are kept.
ABANDONED_AFTER = timedelta(days=2)
# The parameter of a watched source's import, which passes over the files that are in.
ONLY_NEW = "only_new"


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
    """Import a folder, an archive or a bucket. `options` are those of `create_import`."""
    same = project.imports.filter(source=location_of(source), labels=labels)
    plain = same.filter(
        class_level=None, subject_level=None, has_subject_table=False, capture_gap=None
    ).filter(in_place=False, has_boxes=False, frame_rate=None)
    origin = None if any(options.values()) else plain.filter(job__state__in=UNFINISHED).first()
    origin = origin or create_import(project, source=source, labels=labels, user=user, **options)
    return begin(origin, user, wake_worker)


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
    in_place: bool = False,
    watch_minutes: float | None = None,
    boxes: bytes | None = None,
    min_confidence: float | None = None,
    categories: str | None = None,
    frame_rate: float | None = None,
) -> ImageImport:
    """An import that waits to be started. Without a `source`, it waits for uploads."""
    location = (location_to_keep if in_place else location_of)(source) if source else ""
    origin = ImageImport(
        project=project,
        name=(name or Path(location).name or "Uploaded files")[:500],
        source=location,
        labels=labels,
        class_level=class_level or None,
        subject_level=subject_level or None,
        has_subject_table=subject_table is not None,
        capture_gap=capture_gap or None,
        in_place=in_place,
        watch_minutes=watch_minutes or None,
        has_boxes=boxes is not None,
        min_confidence=min_confidence,
        categories=categories or "",
        frame_rate=frame_rate or None,
        created_by=user,
    )
    _require_agreeing_options(origin)
    for abandoned in never_started(project).filter(created_at__lt=timezone.now() - ABANDONED_AFTER):
        discard(abandoned)
    origin.save()
    if subject_table is not None:
        filestore.put(subject_table_name(origin), subject_table)
    if boxes is not None:
        filestore.put(boxes_name(origin), boxes)
    return origin


def _require_agreeing_options(origin: ImageImport) -> None:
    if origin.subject_level and origin.has_subject_table:
        raise Refusal("Take subjects from a folder level or from a table, not both.")
    if origin.capture_gap and (origin.subject_level or origin.has_subject_table):
        raise Refusal("Take subjects from capture times, a folder level or a table: only one.")
    if origin.class_level and origin.labels not in FOLDERS_ARE_CLASSES:
        raise Refusal("A class level applies only where folders are classes.")
    if origin.in_place and not origin.source:
        raise Refusal("Uploads cannot stay in place. Give a path on the server, or a bucket.")
    if origin.watch_minutes and not origin.in_place:
        raise Refusal("Only a source whose images stay in place can be watched.")
    if origin.watch_minutes and (origin.has_boxes or origin.has_subject_table):
        raise Refusal(
            "A file of boxes or a table of subjects would say nothing of a watched source's new "
            "files. Import again when you have a newer one."
        )
    if not origin.has_boxes and (origin.min_confidence is not None or origin.categories):
        raise Refusal("A confidence threshold and categories apply only to a file of boxes.")
    if origin.frame_rate:
        require_video_support()


def require_video_support() -> None:
    if not find_spec("av"):
        raise Refusal("Video needs the video extra. In the clone: pip install '.[video]'")


def boxes_name(origin: ImageImport) -> str:
    return f"{storage.waiting_folder(origin)}/boxes"


def subject_table_name(origin: ImageImport) -> str:
    return f"{storage.waiting_folder(origin)}/subjects"


def job_params(origin: ImageImport) -> dict[str, Any]:
    return {"import": origin.pk, NEEDS_PATH: "" if is_bucket(origin.source) else origin.source}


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


@transaction.atomic
def begin_again(origin: ImageImport) -> None:
    """For a watched source's new files. They join the import whose options they get."""
    lock_tally(origin.project)
    if origin.project.imports.filter(pk=origin.pk).exclude(job__state__in=UNFINISHED).exists():
        origin.job = enqueue(IMPORT, origin.project, job_params(origin) | {ONLY_NEW: True})
        origin.save(update_fields=["job"])


def _has_lost_its_files(origin: ImageImport) -> bool:
    """Erasing an image deletes the uploads of every stopped import."""
    if origin.has_subject_table and not default_storage.exists(subject_table_name(origin)):
        return True
    if origin.has_boxes and not default_storage.exists(boxes_name(origin)):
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
