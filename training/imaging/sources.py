"""The files in a folder, a zip or a tar, whichever the user brought."""

import io
import os
import stat
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from training.imaging import advice
from training.imaging.archives import open_tar, tar_files, zip_files
from training.imaging.errors import UnreadableSource
from training.imaging.files import (
    ARCHIVE_ERRORS,
    LEADS_OUTSIDE,
    NOT_A_FILE,
    SourceFile,
    is_litter,
    stamp_of,
    storable,
)


@contextmanager
def open_source(
    source: str | os.PathLike[str], scratch: Path | None = None, *, videos: bool = False
) -> Iterator[list[SourceFile]]:
    """Every file that may be an image, sorted by path, and readable until the block ends.

    Extensions are not trusted, so only reading and decoding a file tells whether it is an image.
    A compressed tar is unpacked into a temporary file in `scratch`. Raises `UnreadableSource`.
    """
    path = Path(source).expanduser()
    with ExitStack() as stack:
        try:
            files = [f for f in _list(path, stack, scratch, videos) if not is_litter(f.path)]
        except FileNotFoundError:
            raise UnreadableSource(f"There is no folder or file at {path}.") from None
        except ARCHIVE_ERRORS as error:
            cause = getattr(error, "strerror", None) or "it is damaged or incomplete"
            raise UnreadableSource(f"{path.name} cannot be read: {cause}.") from error
        yield sorted(files, key=lambda file: file.path)


def is_archive_name(name: str) -> bool:
    return advice.advice_for_name(name) == advice.ARCHIVE


def _list(path: Path, stack: ExitStack, scratch: Path | None, videos: bool) -> Iterator[SourceFile]:
    mode = path.stat().st_mode
    if stat.S_ISDIR(mode):
        root = os.path.realpath(path)
        return _walk(root, "", root)
    if not stat.S_ISREG(mode):
        raise UnreadableSource(f"{path.name} is not a folder, an archive or an image.")
    if videos and advice.is_video_name(path.name):
        return iter([_file(str(path), storable(path.name), path.stat())])
    # A tar comes first: one that ends with a zip passes for a zip.
    if tar := open_tar(path, stack):
        return tar_files(tar, path, stack, scratch)
    if zipfile.is_zipfile(path):
        return zip_files(path, stack)
    if is_archive_name(path.name):
        raise UnreadableSource(f"{path.name} is damaged or incomplete, or not a zip or a tar.")
    if reason := advice.advice_for_name(path.name):
        raise UnreadableSource(f"{path.name}: {reason}")
    return iter([_file(str(path), storable(path.name), path.stat())])


def _walk(folder: str, prefix: str, root: str) -> Iterator[SourceFile]:
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not is_litter(entry.name)]
    for entry in entries:
        name = prefix + storable(entry.name)
        try:
            if entry.is_dir(follow_symlinks=False):
                yield from _walk(entry.path, name + "/", root)
            elif entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(root):
                yield SourceFile(name, refusal=LEADS_OUTSIDE)
            elif entry.is_dir():
                yield SourceFile(name, refusal="Links to folders are not followed.")
            else:
                yield _file(entry.path, name, entry.stat())
        except OSError as error:
            yield SourceFile(name, refusal=f"This cannot be read: {error.strerror}.")


def _file(location: str, name: str, status: os.stat_result) -> SourceFile:
    if not stat.S_ISREG(status.st_mode):
        return SourceFile(name, refusal=NOT_A_FILE)
    stream = partial(io.FileIO, location) if advice.is_video_name(name) else None
    return SourceFile(
        name, status.st_size, stamp_of(status), partial(_read, location), None, stream
    )


def _read(location: str) -> bytes:
    with open(location, "rb", buffering=0) as stream:  # noqa: PTH123 (pathlib doubles the cost)
        return stream.read()
