"""Finding the files to send, and cutting them into requests of a safe size."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from samekind_client.errors import Refused

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
REQUEST_BYTES, REQUEST_FILES = 8 * 2**20, 50


class Piece(NamedTuple):
    path: str
    size: int
    offset: int
    data: bytes


def files_in(source: Source) -> list[tuple[str, Path]]:
    """Each file with its name, which keeps the folders that tell it from the others."""
    listed = [source] if isinstance(source, str | os.PathLike) else list(source)
    given = [Path(each).expanduser() for each in listed]
    whole = [Path(os.path.normpath(path.absolute())) for path in given]  # Links keep their names.
    shared = os.path.commonpath([path.parent for path in whole] or [Path()])
    found = []
    for path, place in zip(given, (each.relative_to(shared) for each in whole), strict=True):
        if path.is_dir():
            inside = (each.relative_to(path) for each in sorted(path.rglob("*")) if each.is_file())
            found += [
                ((name if len(given) == 1 else place / name).as_posix(), path / name)
                for name in inside
                if not any(part.startswith(".") for part in name.parts)
            ]
        elif path.is_file():
            plain = not isinstance(source, str | os.PathLike) and not path.is_absolute()
            found.append(((path if plain and ".." not in path.parts else place).as_posix(), path))
        else:
            raise Refused(f"There is no file or folder {path}.")
    if not found:
        raise Refused(
            "There are no files to send. Give a folder with images in it, or a list of files."
        )
    return found


def requests_for(files: list[tuple[str, Path]]) -> Iterator[list[Piece]]:
    """A large file goes in pieces, so that a lost request is cheap to send again."""
    batch: list[Piece] = []
    for name, file in files:
        size = file.stat().st_size
        with file.open("rb") as stream:
            for offset in range(0, max(size, 1), REQUEST_BYTES):
                batch.append(Piece(name, size, offset, stream.read(REQUEST_BYTES)))
                if len(batch) == REQUEST_FILES or sum(len(p.data) for p in batch) >= REQUEST_BYTES:
                    yield batch
                    batch = []
    if batch:
        yield batch
