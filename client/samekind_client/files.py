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
    """Each file with its name: the path inside a folder, or else the path as it was given."""
    given = [source] if isinstance(source, str | os.PathLike) else list(source)
    found = []
    for path in (Path(each).expanduser() for each in given):
        if path.is_dir():
            inside = (each for each in sorted(path.rglob("*")) if each.is_file())
            names = (
                (each.relative_to(path if len(given) == 1 else path.parent), each)
                for each in inside
            )
            found += [
                (n.as_posix(), f) for n, f in names if not any(p.startswith(".") for p in n.parts)
            ]
        elif path.is_file():
            plain = len(given) > 1 and not path.is_absolute() and ".." not in path.parts
            found.append((path.as_posix() if plain else path.name, path))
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
