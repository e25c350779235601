"""Arrays in storage, as safetensors files that are written once and never changed."""

import zlib
from contextlib import suppress
from uuid import uuid4

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from safetensors import SafetensorError
from safetensors.numpy import load, save

from annotator.core import filestore
from annotator.core.errors import Refusal

CHECKSUM = "crc32"
REMEDY = "The next retraining replaces it. If a version is pinned, unpin it."


class DamagedFile(Refusal):
    pass


def new_name(project_id: int, kind: str) -> str:
    return f"{filestore.project_folder(project_id)}/{kind}/{uuid4().hex}"


def write_bytes(name: str, content: bytes) -> None:
    try:
        default_storage.save(name, ContentFile(content))
    except OSError:
        default_storage.delete(name)  # Half a file would only take more of a full disk.
        raise


def read_bytes(name: str) -> bytes:
    try:
        return filestore.read(name)
    except FileNotFoundError as error:
        raise DamagedFile(f"The file {name} is missing. {REMEDY}") from error


def write_arrays(name: str, arrays: dict[str, np.ndarray]) -> None:
    packed = {key: np.ascontiguousarray(array) for key, array in arrays.items()}
    write_bytes(name, save(packed | {CHECKSUM: np.array([_checksum(packed)], np.int64)}))


def read_arrays(name: str) -> dict[str, np.ndarray]:
    with suppress(SafetensorError):
        arrays = load(read_bytes(name))
        written = arrays.pop(CHECKSUM, None)
        if written is not None and written[0] == _checksum(arrays):
            return arrays
    raise DamagedFile(f"The file {name} is damaged. {REMEDY}")


def _checksum(arrays: dict[str, np.ndarray]) -> int:
    """safetensors notices a short file, but not changed numbers."""
    checksum = 0
    for key in sorted(arrays):
        checksum = zlib.crc32(arrays[key].reshape(-1).data, checksum)
    return checksum
