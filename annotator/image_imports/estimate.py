"""The disk and time that an import will take, worked out from a sample of its files."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from annotator.core import filestore, home
from annotator.core.errors import Refusal
from annotator.image_imports.boxes.matching import match_boxes
from annotator.image_imports.classes import makes_classes, planned_classes
from annotator.image_imports.files import open_files
from annotator.image_imports.in_place.checking import unknown_files
from annotator.image_imports.sessions import read_captures
from annotator.image_imports.starting import boxes_name
from annotator.image_imports.summary import CLASSES_SHOWN, counted, describe_classes
from annotator.images import storage
from annotator.images.models import ImageImport
from annotator.images.renditions import render
from annotator.images.storage import room
from annotator.jobs.running import Run
from annotator.jobs.scratch import scratch_folder
from training.imaging import SourceFile, UnreadableImage, decode
from training.imaging.limits import MEGA, describe_bytes
from training.imaging.sources import is_archive_name

LARGE_FILES = 5000
LARGE_BYTES = 1000 * MEGA
SAMPLE_FILES = 24
SAMPLE_SECONDS = 2
CAPTURE_SAMPLE = 8
PREVIEWS = 6
# What a sample does not show: each file's rows, and writing its bytes to an ordinary disk.
SECONDS_A_FILE = 0.0007
BYTES_A_SECOND = 150 * MEGA
BLOCK_BYTES = 4096
ROW_BYTES = 1000


@dataclass(frozen=True)
class Estimate:
    files: int
    disk_bytes: int
    seconds: float
    room_bytes: int | None
    # Whether any file of the sample records when it was taken.
    has_capture_times: bool = False
    # The number of files in each, if the import makes classes and all its paths are known.
    classes: dict[str, int] | None = None

    @property
    def is_large(self) -> bool:
        return self.files >= LARGE_FILES or self.disk_bytes >= LARGE_BYTES or not self.fits

    @property
    def fits(self) -> bool:
        return self.room_bytes is None or self.disk_bytes <= self.room_bytes

    def sentence(self) -> str:
        disk = f"about {describe_bytes(self.disk_bytes)} of disk"
        if self.room_bytes is not None:
            disk += f" ({'' if self.fits else 'only '}{describe_bytes(self.room_bytes)} is free)"
        return f"{counted(self.files, 'new file')} will take {disk} and {_duration(self.seconds)}."


def estimate_import(origin: ImageImport, boxes: bytes | None = None) -> Estimate:
    """For a path or a bucket. It changes nothing, so `origin` need not be saved."""
    with open_files(origin) as files:
        estimate = _extrapolate(origin, _new_files(origin, files))
        return replace(estimate, classes=_classes(origin, files, boxes))


def _classes(
    origin: ImageImport, files: Sequence[SourceFile], boxes: bytes | None
) -> dict[str, int] | None:
    if not makes_classes(origin):
        return None
    if boxes is None:
        return planned_classes(origin, files, None)
    with TemporaryDirectory(dir=home.create() / "tmp") as scratch:
        paths = [file.path for file in files]
        matched = match_boxes(boxes, paths, origin.min_confidence, Path(scratch))
    return planned_classes(origin, files, matched)


def run_estimate(run: Run) -> dict[str, Any]:
    """A browser sends only a sample of a large upload first, with the `totals` of all of it."""
    origin = ImageImport.objects.filter(pk=run.params["import"]).first()
    if origin is None:
        raise Refusal("This import was cancelled.")
    run.progress(0, message="Listing the files")
    totals = run.params.get("totals")
    with (
        scratch_folder(run.job) as scratch,
        open_files(origin, None if totals else scratch) as files,
    ):
        new = _new_files(origin, files)
        estimate = _extrapolate(origin, new, totals)
        if not (totals or (origin.has_boxes and origin.job_id)):  # Its boxes may be gone by now.
            boxes = filestore.read(boxes_name(origin)) if origin.has_boxes else None
            estimate = replace(estimate, classes=_classes(origin, files, boxes))
        previews = _keep_previews(origin, new) if estimate.is_large else 0
    named = f" {describe_classes(estimate.classes, CLASSES_SHOWN)}" if estimate.classes else ""
    return asdict(estimate) | {
        "is_large": estimate.is_large,
        "fits": estimate.fits,
        "sentence": estimate.sentence() + named,
        "previews": previews,
    }


def preview_name(origin: ImageImport, number: int) -> str:
    return f"{storage.waiting_folder(origin)}/preview-{number}"


def _new_files(origin: ImageImport, files: Sequence[SourceFile]) -> list[SourceFile]:
    usable = [f for f in files if not f.reason_not_to_read() and not is_archive_name(f.path)]
    return usable if origin.project_id is None else unknown_files(origin, usable)


def _extrapolate(
    origin: ImageImport, files: Sequence[SourceFile], totals: dict[str, int] | None = None
) -> Estimate:
    count = totals["files"] if totals else len(files)
    size = totals["bytes"] if totals else sum(file.size for file in files)
    decoding = size * _seconds_a_byte(files) / storage.thread_count()
    seconds = decoding + count * SECONDS_A_FILE + size / BYTES_A_SECOND
    # A file takes whole blocks. An upload is kept beside its images until the import ends.
    disk = max(size + count * BLOCK_BYTES // 2, count * BLOCK_BYTES) * (2 if totals else 1)
    disk = count * ROW_BYTES if origin.in_place else disk
    return Estimate(count, disk, seconds, room(), bool(read_captures(files[:CAPTURE_SAMPLE])))


def _seconds_a_byte(files: Sequence[SourceFile]) -> float:
    began, size = time.monotonic(), 0
    for file in files[:SAMPLE_FILES]:
        with suppress(UnreadableImage):
            decode(file.read(), at_least=1)
        size += file.size
        if time.monotonic() - began > SAMPLE_SECONDS:
            break
    return (time.monotonic() - began) / size if size else 1 / BYTES_A_SECOND


def _keep_previews(origin: ImageImport, files: Sequence[SourceFile]) -> int:
    longest = storage.RENDITIONS["screen"]
    kept = 0
    for file in files[:SAMPLE_FILES]:
        with suppress(UnreadableImage):
            filestore.put(preview_name(origin, kept), render(decode(file.read(), longest), longest))
            kept += 1
        if kept == PREVIEWS:
            break
    return kept


def _duration(seconds: float) -> str:
    if seconds < 50:
        return "under a minute"
    if seconds < 90 * 60:
        return f"about {counted(round(seconds / 60), 'minute')}"
    return f"about {counted(round(seconds / 3600), 'hour')}"
