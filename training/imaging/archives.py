"""The files in a zip or a tar. Nothing is ever unpacked under a name that the archive chose."""

import posixpath
import shutil
import stat
import tarfile
import tempfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

from training.imaging.errors import UnreadableSource
from training.imaging.files import (
    LEADS_OUTSIDE,
    NOT_A_FILE,
    SourceFile,
    leads_outside,
    stamp_of,
    tidy_path,
)
from training.imaging.limits import TAR_HEADER_BYTES, current_limits, describe_bytes
from training.imaging.zip_names import zip_names

_ENCRYPTED = 0x1
_SMALL_STEP = 64
_LONG_HEADERS = (
    *(tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK),
    *(tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE),
)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)


def zip_files(path: Path, stack: ExitStack) -> Iterator[SourceFile]:
    archive = stack.enter_context(zipfile.ZipFile(path))
    entries = [entry for entry in archive.infolist() if entry.filename[-1:] not in ("", "/")]
    _check_expansion(sum(entry.file_size for entry in entries), path)
    if entries and all(entry.flag_bits & _ENCRYPTED for entry in entries):
        raise UnreadableSource(f"{path.name} has a password. Unpack it and import the folder.")
    if any(entry.compress_type not in _METHODS for entry in entries):
        raise UnreadableSource(
            f"{path.name} is packed in a way that cannot be read, as Windows packs very large "
            "zips. Unpack it and import the folder."
        )
    for entry, name in zip(entries, zip_names(entries), strict=True):
        if not name.endswith("\\"):
            fetch = partial(_read_zip_entry, archive, entry)
            name = tidy_path(name)
            yield SourceFile(name, entry.file_size, str(entry.CRC), fetch, _refusal(entry, name))


def _read_zip_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """An entry can hold far more than it declares."""
    with archive.open(entry) as stream:
        if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return stream.read(entry.file_size)
        # With the other methods, `zipfile` unpacks all that it has read, however much that makes.
        stream.MIN_READ_SIZE = _SMALL_STEP  # type: ignore[attr-defined]
        return b"".join(iter(partial(stream.read, _SMALL_STEP), b""))


def _refusal(entry: zipfile.ZipInfo, name: str) -> str | None:
    if leads_outside(name):
        return LEADS_OUTSIDE
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "Links in a zip are not followed."
    if entry.flag_bits & _ENCRYPTED:
        return "This entry has a password."
    return None


class _TarEntry(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """`tarfile`'s hook for subclasses, which comes before a long header is read."""
        if self.type in _LONG_HEADERS and not 0 <= self.size <= TAR_HEADER_BYTES:
            raise tarfile.ReadError("an entry's header is too long")
        return super()._proc_member(archive)  # type: ignore[misc]


def open_tar(path: Path, stack: ExitStack) -> tarfile.TarFile | None:
    """None if the file is no tar."""
    try:
        return stack.enter_context(tarfile.open(path, tarinfo=_TarEntry))
    except tarfile.TarError:
        return None


def tar_files(
    archive: tarfile.TarFile, path: Path, stack: ExitStack, scratch: Path | None
) -> Iterator[SourceFile]:
    content = _TarContent(archive, path, stack, scratch)
    files: dict[str, SourceFile] = {}
    links = []
    total = 0
    for member in archive:
        if member.size < 0:  # It would send the reader back, for ever.
            raise tarfile.ReadError("an entry's size is negative")
        total += member.size + tarfile.BLOCKSIZE
        _check_expansion(total, path)
        name = tidy_path(member.name)
        if member.isdir():
            continue
        if leads_outside(name):
            yield SourceFile(name, refusal=LEADS_OUTSIDE)
        elif member.issym() or member.islnk():
            links.append((name, member))
        elif member.isreg():
            files[name] = content.keep(name, member)
        else:
            yield SourceFile(name, refusal=NOT_A_FILE)
    yield from files.values()
    yield from (_follow(name, link, files) for name, link in links)


def _follow(name: str, link: tarfile.TarInfo, files: dict[str, SourceFile]) -> SourceFile:
    base = posixpath.dirname(name) if link.issym() else ""
    target = posixpath.normpath(posixpath.join(base, tidy_path(link.linkname)))
    if target in files:
        return replace(files[target], path=name)
    missing = "This link leads to no file in the archive."
    return SourceFile(name, refusal=LEADS_OUTSIDE if leads_outside(target) else missing)


class _TarContent:
    """Reads a tar's members in any order.

    A compressed tar can only be read from its start, so its members are copied, once, into one
    nameless temporary file.
    """

    def __init__(
        self, archive: tarfile.TarFile, path: Path, stack: ExitStack, scratch: Path | None
    ) -> None:
        self._archive = archive
        self._lock = threading.Lock()
        # Data sets are often packed with every time set to zero, so a member's own says little.
        self._stamp = stamp_of(path.stat())
        self._stream: IO[bytes] = stack.enter_context(path.open("rb"))
        self._is_copy = self._stream.read(262)[257:] != b"ustar"
        if self._is_copy:
            self._stream = stack.enter_context(tempfile.TemporaryFile(dir=scratch))  # noqa: SIM115

    def keep(self, name: str, member: tarfile.TarInfo) -> SourceFile:
        file = SourceFile(name, member.size, self._stamp)
        if reason := file.reason_not_to_read():
            return replace(file, refusal=reason)
        offset = member.offset_data
        if self._is_copy and (content := self._archive.extractfile(member)):
            offset = self._stream.tell()
            shutil.copyfileobj(content, self._stream)
        return replace(file, fetch=partial(self._read, offset, member.size))

    def _read(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._stream.seek(offset)
            return self._stream.read(size)


def _check_expansion(unpacked: int, path: Path) -> None:
    limits = current_limits()
    if unpacked > limits.unpacked_bytes(0) and unpacked > limits.unpacked_bytes(
        path.stat().st_size
    ):
        raise UnreadableSource(
            f"{path.name} unpacks to at least {describe_bytes(unpacked)}, over "
            f"{limits.archive_ratio:g} times its size. If you trust it, unpack it and import the "
            "folder, or raise SAMEKIND_MAX_ARCHIVE_RATIO."
        )
