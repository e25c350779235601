"""The import job. Every step is safe to repeat, so running it again is how an import resumes."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.image_imports.batch import IS_OWN, IS_TEST, MORE_PAGES, save_batch
from annotator.image_imports.boxes.cutting import cut, known_photos
from annotator.image_imports.boxes.matching import Matched, match_boxes
from annotator.image_imports.classes import ClassCounter, makes_classes
from annotator.image_imports.clips import frame_batches
from annotator.image_imports.examining import Found, Skipped, examine
from annotator.image_imports.files import known_hashes, open_files
from annotator.image_imports.in_place.checking import (
    adopt_source,
    forget_unused_sources,
    unknown_files,
)
from annotator.image_imports.naming import Names, as_project_spells, read_names, spellings_of
from annotator.image_imports.starting import ONLY_NEW, boxes_name, require_video_support
from annotator.image_imports.summary import counts_of
from annotator.images import storage
from annotator.images.bulk import in_parts
from annotator.images.models import Categories, ImageImport, ImageRole, Labels
from annotator.images.sources import is_bucket, require_reachable
from annotator.images.storage import require_room
from annotator.jobs.running import Run
from annotator.jobs.scratch import scratch_folder
from annotator.projects.classes import class_names, ensure_classes
from annotator.projects.models import Project
from training.imaging import SourceFile
from training.imaging.advice import is_video_name
from training.imaging.decoder import has_image_suffix
from training.imaging.limits import current_limits

FIRST_BATCH = 8
LARGEST_BATCH = 500
BATCH_SECONDS = 1.0
# Below this mean size, threads lose more to the GIL than they gain.
SMALL_FILE_BYTES = 4000
NO_TEST_CLASS = "Its folder gives no class, or a removed one, and a test image needs a class."
KEPT_ASIDE = (
    "Every image in the folder of “{}” is kept aside to measure accuracy, so none teaches the "
    "model that class. Import another as a reference."
)


def run_import(run: Run) -> dict[str, Any]:
    origin = ImageImport.objects.select_related("project").get(pk=run.params["import"])
    only_new = run.params.get(ONLY_NEW, False)
    if origin.frame_rate:
        require_video_support()
    classes = ClassCounter(origin) if makes_classes(origin) else None
    run.progress(0, message="Listing the files")
    with scratch_folder(run.job) as scratch, open_files(origin, scratch) as files:
        boxes = _boxes(origin, files, scratch) if origin.has_boxes else None
        wanted = unknown_files(origin, files) if only_new else files
        if boxes:
            wanted = [f for f in files if f.path in boxes.boxes or _is_clip(origin, f)]
        names = read_names(origin, files, wanted, run)
        if origin.in_place and not only_new:
            adopt_source(origin, files, run)
        _prepare(origin, names, len(files), boxes, only_new)
        count = len(files) - len(wanted) if only_new else 0
        for results in _batches(origin, names, wanted, boxes, run):
            save_batch(origin, names, results)
            count += len(results)
            if classes:
                classes.add(results)
    origin.file_count = count
    origin.save(update_fields=["file_count"])
    if origin.labels == Labels.FOLDERS:
        _note_classes_kept_aside(origin)
    forget_unused_sources(origin.project)
    counts = counts_of(origin)
    if counts["skipped"] == counts["files"] and not (origin.watch_minutes or only_new):
        first = origin.notes.order_by("path").first()
        example = f" {first.path}: {first.text}" if first else ""
        refused = origin.notes.filter(text__in=[IS_OWN, IS_TEST]).exists()
        outcome = "could be imported from" if refused else "was found in"
        raise Refusal(f"No image {outcome} {origin.name}.{example}")
    storage.delete_waiting_files(origin)
    return {**counts, "classes": classes.counts()} if classes else counts


def _boxes(origin: ImageImport, files: list[SourceFile], scratch: Path) -> Matched:
    paths = [file.path for file in files]
    matched = match_boxes(filestore.read(boxes_name(origin)), paths, origin.min_confidence, scratch)
    origin.photos_without_boxes = sum(has_image_suffix(p) and p not in matched.boxes for p in paths)
    return matched


def _is_clip(origin: ImageImport, file: SourceFile) -> bool:
    return bool(origin.frame_rate) and is_video_name(file.path)


def _prepare(
    origin: ImageImport, names: Names, file_count: int, boxes: Matched | None, only_new: bool
) -> None:
    origin.file_count = file_count
    origin.save(update_fields=["file_count", "photos_without_boxes"])
    # An interrupted run's notes are made again, but for those that only a new image gets.
    stale = origin.notes.filter(image=None) if only_new else origin.notes.exclude(text=MORE_PAGES)
    stale.delete()
    if origin.labels == Labels.TEST:
        return
    # All at once, so that they are listed by name and not in the order of the shuffle.
    likely = set()
    if not origin.project.classes.exists():
        likely = {name for path, name in names.classes.items() if has_image_suffix(path)}
    if boxes and origin.categories == Categories.CLASSES:
        categories = {box.category for some in boxes.boxes.values() for box in some}
        likely.update(as_project_spells(spellings_of(origin), {c: c for c in categories}).values())
    if likely:
        ensure_classes(origin.project, sorted(likely))


def _batches(
    origin: ImageImport, names: Names, files: list[SourceFile], boxes: Matched | None, run: Run
) -> Iterator[Sequence[Found | Skipped]]:
    """What each file gives: itself, its boxes or its frames. Videos are slow, and come last."""
    total = len(files)
    if boxes:
        yield from in_parts(Skipped(*problem) for problem in boxes.problems)
    if origin.labels == Labels.TEST:  # Left out before they are read, as reading stores them.
        yield [Skipped(f.path, NO_TEST_CLASS) for f in files if f.path not in names.classes]
        files = [file for file in files if file.path in names.classes]
    done = total - len(files)
    for results in _examined_batches(origin, [f for f in files if not _is_clip(origin, f)]):
        done += len(results)
        if origin.in_place and any(isinstance(each, Skipped) for each in results):
            require_reachable(origin.source)  # Or a share that went away would skip all the rest.
        yield from in_parts(_cut(results, boxes) if boxes else results, LARGEST_BATCH)
        run.progress(done, total, "Importing images")
    for clip in (file for file in files if _is_clip(origin, file)):
        tick = partial(run.progress, done, total, "Taking frames from videos")
        yield from frame_batches(origin, clip, tick)
        done += 1


def _cut(photos: list[Found | Skipped], boxes: Matched) -> Iterator[Found | Skipped]:
    for photo in photos:
        yield from cut(photo, boxes.boxes[photo.file.path]) if isinstance(photo, Found) else [photo]


def _note_classes_kept_aside(origin: ImageImport) -> None:
    """The draw can give all of a small class's images to the audit and to validation."""
    names = class_names(origin.project)
    pool = origin.project.images.filter(role=ImageRole.POOL).order_by()
    learnt = {names.get(pk) for pk in pool.values_list("named_class", flat=True).distinct()}
    aside = origin.images.exclude(role=ImageRole.POOL).values_list("id", "path", "named_class")
    for image_id, path, class_id in aside:
        if (name := names.get(class_id)) and name not in learnt:
            learnt.add(name)
            origin.notes.create(image_id=image_id, path=path, text=KEPT_ASIDE.format(name))


def _known_images(project: Project, files: Sequence[SourceFile]) -> list[Found | None]:
    hashes = zip(files, known_hashes(project, files), strict=True)
    return [Found(file, sha256) if sha256 else None for file, sha256 in hashes]


def _examined_batches(
    origin: ImageImport, files: Sequence[SourceFile]
) -> Iterator[list[Found | Skipped]]:
    """Batches start small, so that annotation can begin at once, and grow to a second's work."""
    project, largest = origin.project, current_limits().file_bytes
    start, size = 0, FIRST_BATCH
    with ThreadPoolExecutor(storage.thread_count()) as threads:
        while batch := files[start : start + size]:
            began = time.monotonic()
            # For each batch, as an owner may erase an image while the import runs.
            erased = set(project.erased_images.values_list("sha256", flat=True))
            known = (known_photos if origin.has_boxes else _known_images)(project, batch)
            new = [file for file, found in zip(batch, known, strict=True) if not found]
            if not origin.in_place:
                require_room(sum(file.size for file in new if file.size <= largest))
            small = sum(file.size for file in batch) < SMALL_FILE_BYTES * len(batch)
            is_near = filestore.is_local() and not is_bucket(origin.source)
            each = map if small and is_near else threads.map
            yield list(each(partial(examine, origin, erased), batch, known))
            start += len(batch)
            fitting = int(size * BATCH_SECONDS / max(time.monotonic() - began, 0.001))
            size = max(FIRST_BATCH, min(fitting, 4 * size, LARGEST_BATCH))
