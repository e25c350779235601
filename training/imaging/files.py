"""One file of a folder or an archive, not yet read."""

import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from training.imaging.advice import CAMERA_RAW, advice_for_name
from training.imaging.errors import UnreadableImage
from training.imaging.limits import current_limits, describe_bytes

ARCHIVE_ERRORS = (
    OSError,
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
LEADS_OUTSIDE = "This entry or link leads outside the folder being imported."
NOT_A_FILE = "This is not an ordinary file."
MAX_PATH_LENGTH = 600  # At four bytes a character, this still fits in a PostgreSQL index.
_LITTER = frozenset(
    {
        "__macosx",
        "__pycache__",
        "@eadir",
        "$recycle.bin",
        "system volume information",
        "thumbs.db",
        "ehthumbs.db",
        "desktop.ini",
        "icon\r",
    }
)


@dataclass(frozen=True, slots=True)
class SourceFile:
    """`path` is relative, with forward slashes. `stamp` changes when the content may have."""

    path: str
    size: int = 0
    stamp: str = ""
    fetch: Callable[[], bytes] = bytes
    refusal: str | None = None
    stream: Callable[[], IO[bytes]] | None = None

    def read(self) -> bytes:
        """The file's bytes, from any thread. Raises `UnreadableImage`."""
        if reason := self.reason_not_to_read():
            raise UnreadableImage(reason)
        with _reading():
            return self.fetch()

    def open(self) -> IO[bytes]:
        """For a video, which may be of any size if it need not be held in memory."""
        if reason := self._fault_of_entry():
            raise UnreadableImage(reason)
        if not self.stream and self.size > (limit := current_limits().file_bytes):
            raise UnreadableImage(
                f"A video in an archive or an upload may have {describe_bytes(limit)} at most. "
                "Import it from a folder, or raise SAMEKIND_MAX_FILE_MB."
            )
        with _reading():
            return self.stream() if self.stream else io.BytesIO(self.fetch())

    def _fault_of_entry(self) -> str | None:
        if not self.refusal and len(self.path) > MAX_PATH_LENGTH:
            return f"The path is longer than {MAX_PATH_LENGTH} characters."
        return self.refusal

    def reason_not_to_read(self) -> str | None:
        if reason := self._fault_of_entry():
            return reason
        advice = advice_for_name(self.path)
        if advice == CAMERA_RAW:  # It would open as a TIFF, and give only its small preview.
            return advice
        if self.size > (limit := current_limits().file_bytes):
            return advice or (
                f"The file is larger than {describe_bytes(limit)}. "
                "Shrink it, or raise SAMEKIND_MAX_FILE_MB."
            )
        return None


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except ARCHIVE_ERRORS as error:
        cause = getattr(error, "strerror", None) or error
        raise UnreadableImage(f"The file cannot be read: {cause}.") from error


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_ino}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def is_litter(path: str) -> bool:
    """Whether a system left this behind. Hidden files and folders count as litter."""
    return any(
        (part.startswith(".") and part != "..") or part.lower() in _LITTER
        for part in path.split("/")
    )


def tidy_path(name: str) -> str:
    """An archive's or a browser's name for a file, with forward slashes and no `.` or `//`."""
    parts = storable(name).replace("\\", "/").split("/")
    root = "/" if parts[0] == "" else ""
    return root + "/".join(part for part in parts if part not in ("", "."))


def leads_outside(path: str) -> bool:
    return path.startswith("/") or bool(re.match(r"[A-Za-z]:/", path)) or ".." in path.split("/")


def storable(name: str) -> str:
    """Names that are not UTF-8 reach Python with surrogates, which no database accepts."""
    try:
        name.encode()
    except UnicodeEncodeError:
        name = name.encode(errors="surrogateescape").decode("latin-1")
    return name.replace("\0", "")
