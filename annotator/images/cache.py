"""The renditions of images that are kept in place: a cache, within SAMEKIND_CACHE_MB."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.files.storage import default_storage

from annotator.core import filestore
from training.imaging.limits import current_limits

logger = logging.getLogger(__name__)

SUBFOLDER = "renditions/cache"
# Listing the cache is slow, so a process does it only when it has added this share of the limit.
STEP = 0.05
_trimming = threading.Lock()
_added = float("inf")


def folder(project_id: int) -> str:
    return f"{filestore.project_folder(project_id)}/{SUBFOLDER}"


def note_use(name: str) -> None:
    """A bucket cannot record this, so there the oldest goes first."""
    if filestore.is_local():
        with suppress(OSError):
            os.utime(default_storage.path(name))


def note_growth(size: int) -> None:
    global _added
    _added += size
    if _added >= STEP * current_limits().cache_bytes and _trimming.acquire(blocking=False):
        threading.Thread(target=_trim_while_growing, daemon=True).start()


def _trim_while_growing() -> None:
    global _added
    try:
        while _added >= STEP * (limit := current_limits().cache_bytes):
            _added = 0
            trim((1 - 2 * STEP) * limit)
    except Exception as error:
        logger.warning("The cache of renditions could not be trimmed: %s", error)
    finally:
        _trimming.release()


def trim(size: float) -> None:
    """Delete the least recently used, of whichever project, until the rest fit."""
    for _, name, taken in sorted(entries(), reverse=True):
        size -= taken
        if size < 0:
            default_storage.delete(name)


def entries() -> Iterator[tuple[float, str, int]]:
    """Each file's last use, name and size."""
    for project in filestore.listing("projects")[0]:
        place = f"{project}/{SUBFOLDER}"
        yield from _on_disk(place) if filestore.is_local() else _in_bucket(place)


def _on_disk(place: str) -> Iterator[tuple[float, str, int]]:
    with suppress(FileNotFoundError), os.scandir(default_storage.path(place)) as listing:
        for entry in listing:
            with suppress(FileNotFoundError):
                if not entry.name.startswith("."):  # A draft, still being written.
                    yield entry.stat().st_mtime, f"{place}/{entry.name}", entry.stat().st_size


def _in_bucket(place: str) -> Iterator[tuple[float, str, int]]:
    store: Any = default_storage
    prefix = store._normalize_name(place)
    for each in store.bucket.objects.filter(Prefix=f"{prefix}/"):
        yield each.last_modified.timestamp(), place + each.key.removeprefix(prefix), each.size
