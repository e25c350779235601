"""Where a project's image files live. Originals are kept untouched, under their SHA-256.

An image that stays in place is read from its source, and a box is cut from its photo.
"""

import hashlib
import io
import math
import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.files.storage import default_storage
from PIL import Image as Picture

from annotator.core.errors import Refusal
from annotator.core.filestore import delete_folder, is_local, project_folder, put, read
from annotator.images import cache, sources
from annotator.images.models import Box, Fault, Image, ImageImport, ImageSource
from training.imaging import UnreadableImage, decode
from training.imaging.limits import MEGA, describe_bytes

# The longest side of each picture that browsers are sent.
RENDITIONS = {"thumbnail": 256, "screen": 1600, "full": 4096}
CONTEXT = "context"  # A box's whole photo, at the screen's size.
# An import stops short of filling the disk, so that answers can still be saved.
RESERVE = 200 * MEGA


class FaultyFile(UnreadableImage):
    """Of an image that stays in place. Whoever catches it passes it to `faults.report`."""

    def __init__(self, image: Image, source: ImageSource, fault: str) -> None:
        super().__init__(Fault(fault).label)
        self.image, self.source, self.fault = image, source, fault


def original_name(project_id: int, sha256: str) -> str:
    return f"{project_folder(project_id)}/originals/{sha256[:2]}/{sha256}"


def rendition_name(project_id: int, sha256: str, rendition: str) -> str:
    return f"{project_folder(project_id)}/renditions/{sha256[:2]}/{sha256}-{rendition}"


def cached_name(image: Image, rendition: str) -> str:
    if image.kept_in_id:
        return _name_in_cache(image, rendition)
    return rendition_name(image.project_id, image.sha256, rendition)


def _name_in_cache(image: Image, rendition: str) -> str:
    return f"{cache.folder(image.project_id)}/{image.sha256}-{rendition}"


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


def is_stored(project_id: int, sha256: str) -> bool:
    return default_storage.exists(original_name(project_id, sha256))


def read_file(image: Image) -> bytes:
    """For a box, its whole photo. Raises `UnreadableImage`."""
    if source := image.kept_in:
        return _read_in_place(image, source)
    try:
        return read(original_name(image.project_id, image.file_sha256))
    except FileNotFoundError:
        raise UnreadableImage("Its stored file is lost. Import the image again.") from None


def _read_in_place(image: Image, source: ImageSource) -> bytes:
    if image.fault:  # Until a check clears it: each try at a source that is away takes seconds.
        raise FaultyFile(image, source, image.fault)
    try:
        data = sources.read_file(source.location, image.file_path)
    except sources.SourceAway as away:
        raise FaultyFile(image, source, Fault.UNREACHABLE) from away
    except OSError as error:
        raise FaultyFile(image, source, Fault.MISSING) from error
    if hashlib.sha256(data).hexdigest() != image.file_sha256:
        raise FaultyFile(image, source, Fault.CHANGED)
    return data


def decode_image(image: Image, at_least: int | None = None) -> Picture.Image:
    """As `decode`, for any sort of image."""
    if not (box := image.its_box):
        return decode(read_file(image), at_least, accepted=True)
    needed = (at_least or math.inf) / min(image.width, image.height)
    shortest = min(box.photo_width, box.photo_height)
    photo = decode(read_file(image), math.ceil(needed * shortest) if needed < 1 else None)
    scale = photo.width / box.photo_width
    left, top = round(box.left * scale), round(box.top * scale)
    right = min(left + max(1, round(image.width * scale)), photo.width)
    bottom = min(top + max(1, round(image.height * scale)), photo.height)
    return photo.crop((min(left, right - 1), min(top, bottom - 1), right, bottom))


def read_original(image: Image) -> bytes:
    """A file that holds just this image. For a box, that is a PNG."""
    if not image.its_box:
        return read_file(image)
    stream = io.BytesIO()
    decode_image(image).save(stream, "PNG")
    return stream.getvalue()


def delete_files(image: Image) -> None:
    """Remove an image's stored original and everything made from it. A source is left alone."""
    project_id, sha256 = image.project_id, image.file_sha256
    whole = Image.with_test_set.filter(project=project_id, sha256=sha256, kept_in=None)
    boxes = Box.objects.filter(project=project_id, photo_sha256=sha256)
    sharing = (whole, boxes.filter(image__kept_in=None))
    if not any(others.exclude(pk=image.pk).exists() for others in sharing):
        default_storage.delete(original_name(project_id, sha256))
    for rendition in (*RENDITIONS, CONTEXT):
        default_storage.delete(rendition_name(image.project_id, image.sha256, rendition))
        if image.file_path:  # It stays in place, or once did.
            default_storage.delete(_name_in_cache(image, rendition))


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
