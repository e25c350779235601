"""A backup is a zip of a manifest, each table as JSON Lines, and the stored files."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from tempfile import mkstemp
from zipfile import BadZipFile, ZipFile

from annotator.core.errors import Refusal
from training.formats import BACKUP, UnreadableFormat

MANIFEST = BACKUP.manifest
FILES = "files/"


@dataclass(frozen=True)
class Manifest:
    samekind: str
    made_at: str
    # The [app, name] of each migration that the tables had been through.
    migrations: list[list[str]]
    rows: dict[str, int]
    file_count: int
    # How many images stay in each folder or bucket, whose files the backup lacks.
    not_held: dict[str, int] = field(default_factory=dict)

    def write(self, archive: ZipFile) -> None:
        archive.writestr(MANIFEST, BACKUP.dumps(asdict(self)))

    def omissions(self) -> list[str]:
        return [
            f"The backup does not hold the files of {count:,} image{'' if count == 1 else 's'} "
            f"kept in place in {location}."
            for location, count in self.not_held.items()
        ]

    def summary(self) -> str:
        models = {"project": "projects", "image": "images", "answer": "questions"}
        counts = {noun: self.rows.get(f"{app}.{noun}", 0) for noun, app in models.items()}
        return ", ".join(f"{n:,} {noun}{'' if n == 1 else 's'}" for noun, n in counts.items())


@contextmanager
def writing(path: Path) -> Iterator[ZipFile]:
    """The file appears whole or not at all, and replaces nothing but an earlier backup."""
    if path.exists() and not _is_backup(path):
        raise Refusal(f"{path} is there already, and is not a backup. Name a new file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        # Readable by its owner alone, as it holds the images and the hashes of passwords.
        handle, draft = mkstemp(".unfinished", f"{path.name}.", path.parent)
    except OSError as error:
        raise Refusal(f"Cannot write to {path.parent}: {error.strerror}.") from error
    try:
        with os.fdopen(handle, "wb") as stream:
            with ZipFile(stream, "w") as archive:
                yield archive
            stream.flush()
            os.fsync(handle)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _is_backup(path: Path) -> bool:
    try:
        with ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, BadZipFile):
        return False


@contextmanager
def reading(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    if not path.is_file():
        raise Refusal(f"There is no file at {path}.")
    if not _is_backup(path):
        raise Refusal(f"{path} is not a SameKind backup, or only part of one.")
    with ZipFile(path) as archive:
        try:
            described = BACKUP.loads(archive.read(MANIFEST))
            described.setdefault("not_held", {})
            manifest = Manifest(*(described[each.name] for each in fields(Manifest)))
        except UnreadableFormat as error:
            raise Refusal(str(error)) from error
        except (BadZipFile, KeyError) as error:
            raise Refusal(f"The manifest of {path} is damaged.") from error
        yield archive, manifest


def verify(archive: ZipFile) -> None:
    """Read it all, against the zip's own checksums."""
    try:
        damaged = archive.testzip()
    except (zlib.error, EOFError, BadZipFile):
        damaged = "a table"
    if damaged:
        raise Refusal(f"{archive.filename} is damaged, in {damaged}. Nothing was restored.")
