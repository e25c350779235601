"""Files by name, in the data folder or in a bucket. Each project has a folder of its own."""

import secrets
from contextlib import suppress
from pathlib import Path

from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage


def project_folder(project_id: int) -> str:
    return f"projects/{project_id}"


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


def listing(folder: str) -> tuple[list[str], list[str]]:
    """The whole names of a folder's subfolders and of its files. A missing folder has none."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return [], []
    return [f"{folder}/{name}" for name in folders], [f"{folder}/{name}" for name in files]


def delete_folder(folder: str) -> None:
    """With all that is beneath it."""
    folders, files = listing(folder)
    for name in files:
        default_storage.delete(name)
    for name in folders:
        delete_folder(name)
    with suppress(OSError):  # A late write may have landed in it.
        default_storage.delete(folder)
