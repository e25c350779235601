"""An import's files, wherever they come from, in the order that it takes them."""

import hashlib
import os
import random
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from annotator.core import home
from annotator.core.errors import Refusal
from annotator.image_imports.uploads import uploaded_files
from annotator.images.bulk import in_parts
from annotator.images.models import ImageImport, ImagePath
from annotator.images.sources import is_bucket, require_bucket_support
from annotator.projects.models import Project
from training.imaging import SourceFile, UnreadableSource, open_source

NOT_UTF8 = "Its name is not UTF-8, so it could not be found again. Rename it."


@contextmanager
def open_files(origin: ImageImport, scratch: Path | None = None) -> Iterator[list[SourceFile]]:
    """Shuffled, so that the first to arrive are a fair sample, however the folders are sorted.

    Uploaded archives are unpacked only if there is a `scratch` folder.
    """
    with ExitStack() as stack:
        try:
            if is_bucket(origin.source):
                require_bucket_support()
                from annotator.images.buckets import list_files  # It needs the team extra.

                files = list_files(origin.source)
            elif origin.source:
                tmp, videos = home.create() / "tmp", bool(origin.frame_rate)
                files = stack.enter_context(open_source(origin.source, tmp, videos=videos))
                files = _without_data_folder(files, Path(origin.source))
                if origin.in_place:
                    files = [_findable(file, origin.source) for file in files]
            else:
                files = uploaded_files(origin, stack, scratch)
        except UnreadableSource as error:
            raise Refusal(str(error)) from error
        random.Random(0).shuffle(files)
        yield files


def _without_data_folder(files: list[SourceFile], source: Path) -> list[SourceFile]:
    """Where the data folder lies inside the source, an import would find its own copies."""
    if not (ours := home.location().resolve()).is_relative_to(source):
        return files
    inside = ours.relative_to(source).as_posix() + "/"
    return [file for file in files if not file.path.startswith(inside)]


def _findable(file: SourceFile, folder: str) -> SourceFile:
    if file.path.isascii() or os.path.lexists(f"{folder}/{file.path}"):
        return file
    return replace(file, refusal=NOT_UTF8)


def fingerprint(project_id: int, file: SourceFile, how_read: str = "") -> int:
    text = f"{project_id}{how_read}:{file.size}:{file.stamp}:{file.path}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:8], signed=True)


def known_hashes(project: Project, files: Sequence[SourceFile]) -> list[str | None]:
    """The SHA-256 of each file that came in before and has not changed since, without reading."""
    marks = [fingerprint(project.pk, file) for file in files]
    known: dict[int, str] = {}
    for part in in_parts(marks):
        rows = ImagePath.objects.filter(fingerprint__in=part, image__box=None)
        known.update(rows.values_list("fingerprint", "image__sha256"))
    return [known.get(mark) for mark in marks]
