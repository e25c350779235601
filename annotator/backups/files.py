"""Copying stored files into a backup and out of it."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from zipfile import ZipFile, ZipInfo

from django.core.files import File
from django.core.files.storage import default_storage
from tqdm import tqdm

from annotator.backups.archive import FILES
from annotator.core import filestore
from annotator.core.errors import Refusal

# An object store takes about as long over many small files at once as over one.
AT_ONCE = 16
SMALL_BYTES = 16 * 2**20


def walk(folder: str, skipping: Sequence[str] = ()) -> Iterator[str]:
    """The files beneath a folder of the storage, apart from those in the `skipping` subfolders."""
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(folder)
        yield from (f"{folder}/{name}" for name in files)
        for name in set(folders).difference(skipping):
            yield from walk(f"{folder}/{name}")


def pack(names: Sequence[str], archive: ZipFile) -> list[str]:
    """Returns the names of those that are not there."""
    missing = []
    with ThreadPoolExecutor(AT_ONCE) as threads:
        for batch in _batches(names, "Copying files"):
            for name, source in zip(batch, threads.map(_open, batch), strict=True):
                if source is None:
                    missing.append(name)
                    continue
                member = ZipInfo(FILES + name, datetime.now().timetuple()[:6])
                with source, archive.open(member, "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)
    return missing


def _open(name: str) -> File | None:
    try:
        return default_storage.open(name)
    except FileNotFoundError:
        return None


def names_in(archive: ZipFile) -> list[str]:
    members = (name for name in archive.namelist() if not name.endswith("/"))
    names = [name.removeprefix(FILES) for name in members if name.startswith(FILES)]
    for name in names:
        if not name.startswith("projects/") or ".." in name.replace("\\", "/").split("/"):
            raise Refusal(f"The backup holds a file outside its projects: {name!r}.")
    return names


def unpack(names: Sequence[str], archive: ZipFile) -> None:
    with ThreadPoolExecutor(AT_ONCE) as threads:
        for batch in _batches(names, "Restoring files"):
            small = [
                name for name in batch if archive.getinfo(FILES + name).file_size < SMALL_BYTES
            ]
            list(threads.map(filestore.put, small, [archive.read(FILES + name) for name in small]))
            for name in set(batch).difference(small):
                default_storage.delete(name)
                with archive.open(FILES + name) as stream:
                    default_storage.save(name, File(stream))


def _batches(names: Sequence[str], doing: str) -> Iterable[Sequence[str]]:
    with tqdm(desc=doing, total=len(names), unit=" files", leave=False, delay=1) as bar:
        for start in range(0, len(names), AT_ONCE):
            yield (batch := names[start : start + AT_ONCE])
            bar.update(len(batch))
