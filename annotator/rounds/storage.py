"""Arrays in storage, as safetensors files that are written once and never changed."""

from contextlib import suppress
from uuid import uuid4

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from safetensors import SafetensorError
from safetensors.numpy import load, save

from annotator.errors import Refusal


class DamagedFile(Refusal):
    pass


def new_name(project_id: int, kind: str) -> str:
    return f"projects/{project_id}/{kind}/{uuid4().hex}"


def write_bytes(name: str, content: bytes) -> None:
    default_storage.save(name, ContentFile(content))


def read_bytes(name: str) -> bytes:
    try:
        with default_storage.open(name) as file:
            return file.read()
    except FileNotFoundError as error:
        raise DamagedFile(f"The file {name} is missing. Train again to replace it.") from error


def write_arrays(name: str, arrays: dict[str, np.ndarray]) -> None:
    write_bytes(name, save({key: np.ascontiguousarray(array) for key, array in arrays.items()}))


def read_arrays(name: str) -> dict[str, np.ndarray]:
    try:
        return load(read_bytes(name))
    except SafetensorError as error:
        raise DamagedFile(f"The file {name} is damaged. Train again to replace it.") from error


def delete_folder(folder: str) -> None:
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(folder)[1]:
            default_storage.delete(f"{folder}/{name}")
        default_storage.delete(folder)
