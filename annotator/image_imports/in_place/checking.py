"""Comparing a source's files with its images, and bringing in the new files of a watched one."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

from django.db import transaction
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.image_imports.clips import clip_fingerprint
from annotator.image_imports.files import fingerprint, known_hashes, open_files
from annotator.image_imports.in_place.changing import watched_import
from annotator.image_imports.starting import begin_again
from annotator.images import fragments
from annotator.images.bulk import in_parts
from annotator.images.faults import set_away, set_faults
from annotator.images.models import Fault, Image, ImageImport, ImagePath, ImageSource
from annotator.images.sources import SourceAway, require_reachable
from annotator.images.storage import thread_count
from annotator.jobs.models import UNFINISHED, JobState
from annotator.jobs.running import Run, runner_name
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from training.imaging import SourceFile, UnreadableImage
from training.imaging.advice import is_video_name


class _Held(NamedTuple):
    id: int
    file_path: str
    content: str  # The SHA-256 of its file.
    fault: str


def run_check(run: Run) -> None:
    """Of the project's sources whose turn it is."""
    for source in run.project.sources.order_by("id"):
        if source.is_due():
            check_source(source, run)


def check_source(source: ImageSource, run: Run) -> None:
    run.progress(0, message="Listing the files")
    # First, so that a look which is asked for meanwhile is not lost, and one that fails rests.
    began = timezone.now()
    ImageSource.objects.filter(pk=source.pk).update(checked_at=began)
    try:
        with open_files(ImageImport(source=source.location, in_place=True)) as files:
            listing = _digest(source, files)
            if listing != source.listing:
                compare(source, files, run)
            if source.watch_minutes and not _take_new(source, files, listing != source.listing):
                listing = ""
    except Refusal as refusal:
        if ImageSource.objects.filter(pk=source.pk, location=source.location).exists():
            set_away(source, str(refusal))
        return
    ImageSource.objects.filter(pk=source.pk, checked_at=began).update(listing=listing)


def adopt_source(origin: ImageImport, files: Sequence[SourceFile], run: Run) -> None:
    """Before an import in place. What it then finds of lost images' files becomes their place."""
    project = origin.project
    with transaction.atomic():
        lock_tally(project)
        source, _ = project.sources.get_or_create(location=origin.source)
        if origin.watch_minutes:
            source.watch_minutes = origin.watch_minutes
            source.save(update_fields=["watch_minutes"])
    for other in project.sources.filter(trouble="").exclude(pk=source.pk):
        try:
            if other.all_images().exists():
                require_reachable(other.location)
        except SourceAway as away:
            set_away(other, str(away))
    compare(source, files, run)


@transaction.atomic
def forget_unused_sources(project: Project) -> None:
    lock_tally(project)
    under_way = project.imports.filter(in_place=True, job__state__in=UNFINISHED)
    for source in project.sources.filter(watch_minutes=None):
        others = under_way.filter(source=source.location).exclude(job__runner=runner_name())
        if not source.all_images().exists() and not others.exists():
            source.delete()


def _digest(source: ImageSource, files: Sequence[SourceFile]) -> str:
    marks = sorted(fingerprint(source.project_id, file) for file in files)
    return hashlib.sha256(repr(marks).encode()).hexdigest()


def compare(source: ImageSource, files: Sequence[SourceFile], run: Run) -> None:
    """Give each of the source's images its fault, or none. Raises `SourceAway`."""
    images = source.all_images().annotate(content=Coalesce("box__photo_sha256", "sha256"))
    held = list(map(_Held._make, images.values_list(*_Held._fields)))
    if held and not files:
        raise SourceAway(f"There is nothing in {source.location}.")
    by_path, done = {file.path: file for file in files}, 0
    faults: dict[int, str] = {}
    with ThreadPoolExecutor(thread_count()) as threads:
        # A photo's boxes lie side by side, so that it is read once.
        for part in in_parts(sorted(held, key=lambda image: image.file_path), 200):
            run.progress(done, len(held), "Checking the files")
            faults |= _compare_some(source, part, by_path, threads)
            done += len(part)
    with transaction.atomic():
        lock_tally(source.project)
        if faults:
            set_faults(source.project, faults)
        if not source.all_images().filter(fault=Fault.UNREACHABLE).exists():  # Or it went again.
            ImageSource.objects.filter(pk=source.pk).update(trouble="")


def _compare_some(
    source: ImageSource,
    images: list[_Held],
    by_path: dict[str, SourceFile],
    threads: ThreadPoolExecutor,
) -> dict[int, str]:
    """The faults that differ from the recorded ones.

    A file is read only if it may have changed, and any copy of it that was imported will do.
    """
    copies: dict[int, list[tuple[ImagePath, SourceFile]]] = defaultdict(list)
    for row in ImagePath.objects.filter(image__in=[image.id for image in images]).order_by("id"):
        if file := by_path.get(row.path) or by_path.get(fragments.file_of(row.path)):
            copies[row.image_id].append((row, file))
    found: dict[int, str] = {}
    doubted: dict[str, SourceFile] = {}
    for image in images:
        same = [
            f.path
            for row, f in copies[image.id]
            if row.fingerprint == fingerprint(source.project_id, f)
        ]
        # A file that could not be read looks no different in a listing.
        if same and image.fault in ("", Fault.UNREACHABLE):
            found[image.id] = image.file_path if image.file_path in same else same[0]
        else:
            doubted |= {file.path: file for _, file in copies[image.id]}
    hashes = dict(zip(doubted, threads.map(_hash, doubted.values()), strict=True))
    confirmed, faults = [], {}
    for image in images:
        for row, file in copies[image.id]:
            if hashes.get(file.path) == image.content:
                found.setdefault(image.id, file.path)
                row.fingerprint = fingerprint(source.project_id, file)
                confirmed.append(row)
        lack = Fault.CHANGED if hashes.get(image.file_path) else Fault.MISSING
        if (fault := "" if image.id in found else str(lack)) != image.fault:
            faults[image.id] = fault
    moved = {i.id: found[i.id] for i in images if found.get(i.id, i.file_path) != i.file_path}
    if None in hashes.values():
        require_reachable(source.location)
    if confirmed or moved:
        with transaction.atomic():
            lock_tally(source.project)
            ImagePath.objects.bulk_update(confirmed, ["fingerprint"])
            for image_id, path in moved.items():
                Image.with_test_set.filter(pk=image_id).update(file_path=path)
    return faults


def _hash(file: SourceFile) -> str | None:
    with suppress(UnreadableImage):
        return hashlib.sha256(file.read()).hexdigest()
    return None


def unknown_files(origin: ImageImport, files: Sequence[SourceFile]) -> list[SourceFile]:
    def is_known_clip(file: SourceFile) -> bool:
        if not (origin.frame_rate and is_video_name(file.path)):
            return False
        return ImagePath.objects.filter(fingerprint=clip_fingerprint(origin, file)).exists()

    known = zip(files, known_hashes(origin.project, files), strict=True)
    return [file for file, sha256 in known if not sha256 and not is_known_clip(file)]


def _take_new(source: ImageSource, files: Sequence[SourceFile], has_changed: bool) -> bool:
    """False while an import that may have listed the files too soon is still running."""
    if not (origin := watched_import(source)) or not origin.job:
        ImageSource.objects.filter(pk=source.pk).update(watch_minutes=None)
        return True
    if not origin.job.finished:
        return False
    if (has_changed or origin.job.state != JobState.DONE) and unknown_files(origin, files):
        begin_again(origin)
    return True
