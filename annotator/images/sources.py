"""Reading a user's folder or bucket. Nothing here can write to one, or delete from it."""

import os
import socket
from importlib.util import find_spec
from pathlib import Path

from annotator.core.errors import Refusal
from training.imaging.limits import current_limits

S3 = "s3://"


class SourceAway(Refusal):
    """A whole source cannot be read just now, which says nothing of any one file."""


def is_bucket(location: str) -> bool:
    return location.startswith(S3)


def require_bucket_support() -> None:
    if not find_spec("storages"):
        raise SourceAway(f"{S3} needs the team extra. In the clone: pip install '.[team]'")


def require_reachable(location: str) -> None:
    """An empty folder counts as away: a share that is not mounted looks so."""
    if is_bucket(location):
        require_bucket_support()
        from annotator.images import buckets  # It needs the team extra.

        found = buckets.holds_anything(location)
    else:
        try:
            with os.scandir(location) as entries:
                found = next(entries, None) is not None
        except OSError as error:
            machine = socket.gethostname()
            raise SourceAway(f"{machine} cannot read {location}: {error.strerror}.") from error
    if not found:
        raise SourceAway(f"There is nothing in {location}.")


def read_file(location: str, path: str) -> bytes:
    """Raises `OSError` for this file, or `SourceAway`."""
    try:
        if is_bucket(location):
            require_bucket_support()
            from annotator.images import buckets

            return buckets.read(location, path)
        if not (file := Path(location, path)).is_file():
            raise FileNotFoundError(path)
        if file.stat().st_size > current_limits().file_bytes:
            raise OSError(f"{path} has grown too large to be the image")
        return file.read_bytes()
    except OSError:
        require_reachable(location)
        raise
