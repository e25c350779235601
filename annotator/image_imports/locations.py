"""Where an import's files are, from what somebody typed."""

import re
from pathlib import Path

from annotator.core import home
from annotator.core.errors import Refusal
from annotator.images.sources import S3, is_bucket, require_bucket_support
from training.imaging.files import storable

_ADDRESS = re.compile(r"([a-z][a-z0-9+]+)://(.*)", re.IGNORECASE | re.DOTALL)
_BUCKET = re.compile(r"[\w.-]{1,255}", re.ASCII)


def existing_path(source: str | Path) -> Path:
    try:
        path = Path(source).expanduser().resolve(strict=True)
    except (OSError, ValueError, RuntimeError):
        raise Refusal(f"There is no folder or file at {storable(str(source))}.") from None
    if storable(str(path)) != str(path):
        raise Refusal(f"The name of {storable(str(path))} is not UTF-8. Rename it.")
    return path


def location_of(source: str | Path) -> str:
    """A path that exists, or s3://bucket/prefix, in one spelling."""
    if not (address := _ADDRESS.fullmatch(storable(str(source)).strip())):
        return str(existing_path(source))
    if address[1].lower() != "s3" or not _BUCKET.fullmatch(address[2].partition("/")[0]):
        raise Refusal(
            "A source is a path on the server, or s3://bucket/prefix. Mount a network share, and "
            "give its path."
        )
    require_bucket_support()
    return S3 + address[2].rstrip("/")


def location_to_keep(source: str | Path) -> str:
    """For images that stay in place. SameKind deletes its own files, so they will not do."""
    location = location_of(source)
    if is_bucket(location):
        from annotator.images.buckets import own_files  # It needs the team extra.

        is_ours = f"{location}/".startswith(f"{own_files()}/")
    elif not Path(location).is_dir():
        raise Refusal(f"Only a folder or a bucket can stay in place, and {location} is a file.")
    else:
        is_ours = Path(location).is_relative_to(home.location().resolve())
    if is_ours:
        raise Refusal(f"{location} is among SameKind's own files. Keep the images somewhere else.")
    return location
