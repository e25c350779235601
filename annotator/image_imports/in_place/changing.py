"""What an administrator can do to a source: check it now, watch it, or say where it has gone."""

import hashlib
from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet

from annotator.core.errors import Refusal
from annotator.image_imports.job_kinds import CHECK
from annotator.image_imports.locations import location_to_keep
from annotator.images.models import Fault, ImageImport, ImageSource
from annotator.images.sources import read_file, require_reachable
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.projects.revisions import lock_tally

FILES_TRIED = 20


def fault_counts(source: ImageSource) -> dict[str, int]:
    rows = source.all_images().values_list("fault").annotate(count=Count("id")).order_by()
    counts = dict(rows)
    return {"images": sum(counts.values())} | {name: counts.get(name, 0) for name in Fault.values}


def faulty_files(source: ImageSource) -> QuerySet[Any]:
    """Each path and its fault."""
    faulty = source.all_images().filter(fault__in=[Fault.MISSING, Fault.CHANGED])
    return faulty.order_by("file_path").values_list("file_path", "fault").distinct()


def request_check(source: ImageSource, wake_worker: bool = True) -> Job:
    ImageSource.objects.filter(pk=source.pk).update(listing="", checked_at=None)
    return enqueue(CHECK, source.project, wake_worker=wake_worker)


def watched_import(source: ImageSource) -> ImageImport | None:
    """The one whose options a watched source's new files get."""
    ours = source.project.imports.filter(in_place=True, source=source.location).exclude(job=None)
    return ours.filter(has_boxes=False, has_subject_table=False).order_by("id").last()


def watch(source: ImageSource, minutes: float | None) -> None:
    if minutes and not watched_import(source):
        raise Refusal(
            "New files get the options of the source's last import, and this has none that would "
            "do for them. Import it in place without boxes or a table of subjects."
        )
    source.watch_minutes, source.listing = minutes or None, ""
    source.save(update_fields=["watch_minutes", "listing"])


def move(source: ImageSource, given: str) -> ImageSource:
    """Returns the source that now has its images. A check should follow."""
    project, location = source.project, location_to_keep(given)
    _require_same_files(source, location)
    with transaction.atomic():
        lock_tally(project)
        imports = project.imports.filter(in_place=True, source=source.location)
        if imports.filter(job__state=JobState.RUNNING).exists():
            raise Refusal("An import from this source is running. Wait for it, or stop it first.")
        imports.update(source=location)
        if twin := project.sources.filter(location=location).exclude(pk=source.pk).first():
            source.all_images().update(kept_in=twin)
            twin.watch_minutes = twin.watch_minutes or source.watch_minutes
            twin.save(update_fields=["watch_minutes"])
            source.delete()
            return twin
        source.location = location
        source.save(update_fields=["location"])
    return source


def _require_same_files(source: ImageSource, location: str) -> None:
    require_reachable(location)
    # Ids are random, so these are a fair sample.
    sample = list(source.all_images().select_related("box").order_by("id")[:FILES_TRIED])
    for image in sample:
        with suppress(OSError):
            if (
                hashlib.sha256(read_file(location, image.file_path)).hexdigest()
                == image.file_sha256
            ):
                return
    if sample:
        raise Refusal(
            f"{location} does not hold this source's files, such as “{sample[0].file_path}”. Name "
            "the folder in which they have the same paths as before."
        )
