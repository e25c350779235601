"""The import job. Every step is safe to repeat, so running it again is how an import resumes."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.image_imports.batch import IS_OWN, IS_TEST, MORE_PAGES, save_batch
from annotator.image_imports.examining import Found, Skipped, examine
from annotator.image_imports.files import known_hashes, open_files
from annotator.image_imports.naming import Names, read_names
from annotator.image_imports.summary import counts_of
from annotator.images import storage
from annotator.images.models import ImageImport, ImageRole, Labels
from annotator.images.storage import require_room
from annotator.jobs.running import Run
from annotator.jobs.scratch import scratch_folder
from annotator.projects.classes import class_names, ensure_classes
from annotator.projects.models import Project
from training.imaging import SourceFile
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


def run_import(run: Run) -> dict[str, int]:
    origin = ImageImport.objects.select_related("project").get(pk=run.params["import"])
    run.progress(0, message="Listing the files")
    with scratch_folder(run.job) as scratch, open_files(origin, scratch) as files:
        names = read_names(origin, files, run)
        _prepare(origin, names, len(files))
        wanted = _less_unnamed(origin, names, files) if origin.labels == Labels.TEST else files
        done = len(files) - len(wanted)
        for results in _examined_batches(origin.project, wanted):
            save_batch(origin, names, results)
            done += len(results)
            run.progress(done, len(files), "Importing images")
    if origin.labels == Labels.FOLDERS:
        _note_classes_kept_aside(origin)
    counts = counts_of(origin)
    if counts["skipped"] == counts["files"]:
        first = origin.notes.order_by("path").first()
        example = f" {first.path}: {first.text}" if first else ""
        refused = origin.notes.filter(text__in=[IS_OWN, IS_TEST]).exists()
        outcome = "could be imported from" if refused else "was found in"
        raise Refusal(f"No image {outcome} {origin.name}.{example}")
    storage.delete_waiting_files(origin)
    return counts


def _prepare(origin: ImageImport, names: Names, file_count: int) -> None:
    origin.file_count = file_count
    origin.save(update_fields=["file_count"])
    # An interrupted run's notes are made again, but for those that only a new image gets.
    origin.notes.exclude(text=MORE_PAGES).delete()
    if origin.labels != Labels.TEST and not origin.project.classes.exists():
        # All at once, so that they are listed by name and not in the order of the shuffle.
        likely = {name for path, name in names.classes.items() if has_image_suffix(path)}
        ensure_classes(origin.project, sorted(likely))


def _less_unnamed(origin: ImageImport, names: Names, files: list[SourceFile]) -> list[SourceFile]:
    """Left out before they are read, as reading stores them."""
    unnamed = [
        Skipped(file.path, NO_TEST_CLASS) for file in files if file.path not in names.classes
    ]
    save_batch(origin, names, unnamed)
    return [file for file in files if file.path in names.classes]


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


def _examined_batches(
    project: Project, files: Sequence[SourceFile]
) -> Iterator[list[Found | Skipped]]:
    """Batches start small, so that annotation can begin at once, and grow to a second's work."""
    largest = current_limits().file_bytes
    start, size = 0, FIRST_BATCH
    with ThreadPoolExecutor(storage.thread_count()) as threads:
        while batch := files[start : start + size]:
            began = time.monotonic()
            # For each batch, as an owner may erase an image while the import runs.
            erased = set(project.erased_images.values_list("sha256", flat=True))
            known = known_hashes(project, batch)
            new = [file for file, sha256 in zip(batch, known, strict=True) if not sha256]
            require_room(sum(file.size for file in new if file.size <= largest))
            small = sum(file.size for file in batch) < SMALL_FILE_BYTES * len(batch)
            each = map if small and filestore.is_local() else threads.map
            yield list(each(partial(examine, project.pk, erased), batch, known))
            start += len(batch)
            fitting = int(size * BATCH_SECONDS / max(time.monotonic() - began, 0.001))
            size = max(FIRST_BATCH, min(fitting, 4 * size, LARGEST_BATCH))
