"""A source at s3://bucket/prefix, which is only ever listed and read."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any

import boto3
from botocore import exceptions
from django.conf import settings

from annotator.core import home
from annotator.core.object_store import CLIENT
from annotator.images.sources import S3, SourceAway
from training.imaging import SourceFile
from training.imaging.files import is_litter

ARGUMENTS = ("endpoint_url", "region_name", "aws_access_key_id", "aws_secret_access_key")
FOR_SOURCES = (
    *("SAMEKIND_SOURCE_S3_ENDPOINT", "SAMEKIND_SOURCE_S3_REGION"),
    *("SAMEKIND_SOURCE_S3_ACCESS_KEY", "SAMEKIND_SOURCE_S3_SECRET_KEY"),
)
FOR_STORAGE = tuple(name.replace("SOURCE_", "") for name in FOR_SOURCES)
ABOUT_ONE_FILE = ("NoSuchKey", "AccessDenied", "InvalidObjectState")
_connecting = Lock()


def _client() -> Any:
    """All of one set of variables, so that one store's keys never go to another store."""
    names = FOR_SOURCES if any(map(os.environ.get, FOR_SOURCES)) else FOR_STORAGE
    with _connecting:
        return _connect(*(os.environ.get(name) or None for name in names))


@cache
def _connect(*values: str | None) -> Any:
    return boto3.Session().client("s3", config=CLIENT, **dict(zip(ARGUMENTS, values, strict=True)))


def _split(location: str) -> tuple[str, str]:
    bucket, _, prefix = location.removeprefix(S3).partition("/")
    return bucket, prefix and f"{prefix}/"


@contextmanager
def _explained(location: str, of_one_file: bool = False) -> Iterator[None]:
    try:
        yield
    except exceptions.ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        if of_one_file and code in ABOUT_ONE_FILE:
            raise OSError(f"the bucket says {code}") from error
        if code == "NoSuchBucket":
            raise SourceAway(f"There is no bucket '{_split(location)[0]}'.") from error
        raise SourceAway(
            f"{location} was refused ({code}). Check the SAMEKIND_SOURCE_S3_ variables, and that "
            "their key may list and read the bucket."
        ) from error
    except (exceptions.BotoCoreError, ValueError) as error:
        raise SourceAway(
            f"Cannot reach {location}. Check the address and the SAMEKIND_SOURCE_S3_ variables. "
            f"{error}"
        ) from error


def own_files() -> str | None:
    """Where SameKind's own files are, if that is in a bucket."""
    options: Any = settings.STORAGES["default"].get("OPTIONS", {})
    if "bucket_name" not in options:
        return None
    return S3 + "/".join(filter(None, [options["bucket_name"], options["location"], "projects"]))


def holds_anything(location: str) -> bool:
    bucket, prefix = _split(location)
    with _explained(location):
        return "Contents" in _client().list_objects_v2(Bucket=bucket, Prefix=prefix, MaxKeys=1)


def list_files(location: str) -> list[SourceFile]:
    bucket, prefix = _split(location)
    ours, files = f"{own_files()}/", []
    with _explained(location):
        pages = _client().get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        for entry in (entry for page in pages for entry in page.get("Contents", ())):
            path = entry["Key"].removeprefix(prefix)
            is_folder = not path or path.endswith("/")
            if not (is_folder or is_litter(path) or f"{location}/{path}".startswith(ours)):
                fetch, stream = partial(read, location, path), partial(_download, location, path)
                files.append(SourceFile(path, entry["Size"], entry["ETag"], fetch, None, stream))
    return files


def _body(location: str, path: str) -> Any:
    bucket, prefix = _split(location)
    return _client().get_object(Bucket=bucket, Key=prefix + path)["Body"]


def read(location: str, path: str) -> bytes:
    with _explained(location, of_one_file=True):
        return _body(location, path).read()


def _download(location: str, path: str) -> IO[bytes]:
    copy = TemporaryFile(dir=home.create() / "tmp")  # noqa: SIM115
    with _explained(location, of_one_file=True):
        shutil.copyfileobj(_body(location, path), copy)
    copy.seek(0)
    return copy
