"""Where a project's image files live. Originals are kept untouched, under their SHA-256."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage

from annotator.core.errors import Refusal
from annotator.core.filestore import delete_folder, is_local, project_folder, put, read
from annotator.images.models import Image, ImageImport
from training.imaging import UnreadableImage
from training.imaging.limits import MEGA, describe_bytes

# The longest side of each picture that browsers are sent.
RENDITIONS = {"thumbnail": 256, "screen": 1600, "full": 4096}
# An import stops short of filling the disk, so that answers can still be saved.
RESERVE = 200 * MEGA


def original_name(project_id: int, sha256: str) -> str:
    return f"{project_folder(project_id)}/originals/{sha256[:2]}/{sha256}"


def rendition_name(project_id: int, sha256: str, rendition: str) -> str:
    return f"{project_folder(project_id)}/renditions/{sha256[:2]}/{sha256}-{rendition}"


def waiting_folders(project_id: int) -> str:
    return f"{project_folder(project_id)}/imports"


def waiting_folder(origin: ImageImport) -> str:
    """Holds an import's uploads and samples until it has finished."""
    return f"{waiting_folders(origin.project_id)}/{origin.pk}"


def put_original(project_id: int, sha256: str, data: bytes) -> None:
    """A new original needs no draft, as nobody reads it before its row is committed."""
    name = original_name(project_id, sha256)
    if is_local():
        location = f"{settings.MEDIA_ROOT}/{name}"
        with suppress(FileExistsError, FileNotFoundError), open(location, "xb") as stream:  # noqa: PTH123
            stream.write(data)
            return
    if not holds(name, len(data)):
        put(name, data)


def holds(name: str, size: int) -> bool:
    try:
        return default_storage.size(name) == size
    except FileNotFoundError:
        return False


def read_original(image: Image) -> bytes:
    try:
        return read(original_name(image.project_id, image.sha256))
    except FileNotFoundError:
        raise UnreadableImage("Its stored file is lost. Import the image again.") from None


def delete_files(image: Image) -> None:
    """Remove an image's original and everything made from it."""
    default_storage.delete(original_name(image.project_id, image.sha256))
    for rendition in RENDITIONS:
        default_storage.delete(rendition_name(image.project_id, image.sha256, rendition))


def delete_waiting_files(origin: ImageImport) -> None:
    delete_folder(waiting_folder(origin))
    origin.pieces.all().delete()


def free_bytes() -> int | None:
    """The room left for files, or None in an object store."""
    if not is_local():
        return None
    root = Path(default_storage.path(""))
    return shutil.disk_usage(next(each for each in (root, *root.parents) if each.exists())).free


def thread_count() -> int:
    """For decoding, which releases the GIL. Each thread may hold a very large picture."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)


def room() -> int | None:
    free = free_bytes()
    return None if free is None else max(0, free - RESERVE)


def require_room(size: int) -> None:
    left = room()
    if left is not None and size > left:
        raise Refusal(
            f"The data folder's disk is nearly full: the last {describe_bytes(RESERVE)} are kept "
            "for answers. Free some room, then import again to carry on."
        )
