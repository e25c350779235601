"""Files sent by a browser. They wait in storage, since the worker may be on another machine.

A large file comes in pieces, so that no request is large and a lost one is cheap to send again.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from django.db import IntegrityError

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.images import storage
from annotator.images.models import ImageImport, UploadedPiece
from annotator.images.storage import require_room
from training.imaging import SourceFile, UnreadableSource, open_source
from training.imaging.files import LEADS_OUTSIDE, is_litter, leads_outside, tidy_path
from training.imaging.sources import is_archive_name


class Piece(NamedTuple):
    path: str
    file_size: int
    offset: int
    data: bytes


def receive(origin: ImageImport, pieces: Iterable[Piece]) -> None:
    """Keep pieces until the import starts. Sending one twice does no harm."""
    if origin.source or origin.job_id:
        raise Refusal("This import takes no more files. Start a new one.")
    rows = []
    for path, file_size, offset, data in pieces:
        if offset + len(data) > file_size:
            raise Refusal(f"A piece of {path} goes past the end of the file.")
        require_room(len(data))
        row = UploadedPiece(origin=origin, path=tidy_path(path), file_size=file_size, offset=offset)
        row.size, row.sha256 = len(data), hashlib.sha256(data).hexdigest()
        filestore.put(_name(origin, row), data)
        rows.append(row)
    try:
        UploadedPiece.objects.bulk_create(rows)
    except IntegrityError:
        storage.delete_waiting_files(origin)
        raise Refusal("This import was cancelled.") from None


def uploaded_files(origin: ImageImport, stack: ExitStack, scratch: Path | None) -> list[SourceFile]:
    """The uploads, readable until `stack` closes. With `scratch`, archives give their files."""
    uploads = [(file, names) for file, names in _assembled(origin) if not is_litter(file.path)]
    if scratch is None:
        return [file for file, _ in uploads]
    files = []
    for file, names in uploads:
        if file.refusal or not is_archive_name(file.path):
            files.append(file)
        elif len(uploads) == 1:
            files += _unpacked(file, names, stack, scratch)
        else:
            files += _unpacked_into_folder(file, names, stack, scratch)
    return files


def _name(origin: ImageImport, piece: UploadedPiece) -> str:
    return f"{storage.waiting_folder(origin)}/{piece.sha256}"


def _assembled(origin: ImageImport) -> Iterator[tuple[SourceFile, list[str]]]:
    """Each file, and the names of its pieces in storage."""
    files: dict[tuple[str, int, str], dict[int, UploadedPiece]] = defaultdict(dict)
    for piece in origin.pieces.order_by("id").iterator():
        # Whole files of one name and size may still differ.
        content = piece.sha256 if piece.size == piece.file_size else ""
        files[piece.path, piece.file_size, content][piece.offset] = piece
    for (path, size, _), by_offset in files.items():
        pieces = [by_offset[offset] for offset in sorted(by_offset)]
        names = [_name(origin, piece) for piece in pieces]
        ends = [piece.offset + piece.size for piece in pieces]
        refusal = LEADS_OUTSIDE if leads_outside(path) else None
        if [0, *ends] != [*sorted(by_offset), size]:
            refusal = "Only part of this file was uploaded. Send it again."
        stamp = "".join(piece.sha256 for piece in pieces)
        yield SourceFile(path, size, stamp, partial(_join, names), refusal), names


def _join(names: list[str]) -> bytes:
    return b"".join(map(filestore.read, names))


def _unpacked(
    archive: SourceFile, names: list[str], stack: ExitStack, scratch: Path
) -> list[SourceFile]:
    copy = Path(mkdtemp(dir=scratch)) / "upload.zip"
    with copy.open("wb") as stream:
        stream.writelines(map(filestore.read, names))
    try:
        return stack.enter_context(open_source(copy, scratch))
    except UnreadableSource as error:
        raise UnreadableSource(str(error).replace(copy.name, archive.path)) from error


def _unpacked_into_folder(
    archive: SourceFile, names: list[str], stack: ExitStack, scratch: Path
) -> list[SourceFile]:
    """Among other uploads, `cats.zip` stands for a folder `cats`, and its faults for a file's."""
    folder = archive.path.rpartition(".")[0].removesuffix(".tar")
    try:
        files = _unpacked(archive, names, stack, scratch)
    except UnreadableSource as error:
        return [SourceFile(archive.path, refusal=str(error))]
    return [SourceFile(f"{folder}/{f.path}", f.size, f.stamp, f.fetch, f.refusal) for f in files]
