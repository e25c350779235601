"""Where a project's image files live. Originals are kept untouched, under their SHA-256."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage

from annotator.images.models import ErasedImage, Image, ImageImport
from training.imaging import UnreadableImage

# The longest side of each picture that browsers are sent.
RENDITIONS = {"thumbnail": 256, "screen": 1600, "full": 4096}


def original_name(project_id: int, sha256: str) -> str:
    return f"projects/{project_id}/originals/{sha256[:2]}/{sha256}"


def rendition_name(project_id: int, sha256: str, rendition: str) -> str:
    return f"projects/{project_id}/renditions/{sha256[:2]}/{sha256}-{rendition}"


def waiting_folder(origin: ImageImport) -> str:
    """Holds an import's uploads and samples until it has finished."""
    return f"projects/{origin.project_id}/imports/{origin.pk}"


def is_local() -> bool:
    return isinstance(default_storage, FileSystemStorage)


def read(name: str) -> bytes:
    """Raises `FileNotFoundError`."""
    with default_storage.open(name) as stream:
        return stream.read()


def put(name: str, data: bytes) -> None:
    """Write a file so that no reader, and no run after a crash, ever finds half of it."""
    if not is_local():
        default_storage.save(name, ContentFile(data))  # Object stores replace atomically.
        return
    path = Path(default_storage.path(name))
    draft = path.with_name(f".{secrets.token_hex(8)}")
    try:
        try:
            draft.write_bytes(data)
        except FileNotFoundError:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(data)
        draft.replace(path)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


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
    """Remove an image's original and everything made from it, and keep imports from it."""
    ErasedImage.objects.create(project_id=image.project_id, sha256=image.sha256)
    default_storage.delete(original_name(image.project_id, image.sha256))
    for rendition in RENDITIONS:
        default_storage.delete(rendition_name(image.project_id, image.sha256, rendition))


def delete_waiting_files(origin: ImageImport) -> None:
    folder = waiting_folder(origin)
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
    with suppress(OSError):  # A late upload may have landed in it.
        default_storage.delete(folder)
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
