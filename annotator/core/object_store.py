"""Files in an S3-compatible bucket."""

import shutil
from functools import cached_property
from tempfile import SpooledTemporaryFile
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config
from django.core.files import File
from storages.backends.s3 import S3Storage

from annotator.core.errors import Refusal

IN_MEMORY_BYTES = 32 * 2**20
CLIENT = Config(
    connect_timeout=5,
    read_timeout=60,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
    # Several S3-compatible servers reject the checksums that boto3 otherwise adds.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class ObjectStore(S3Storage):
    """django-storages' backend, tuned for many small files read from short-lived threads."""

    def get_default_settings(self) -> dict[str, Any]:
        tuned = {"client_config": CLIENT, "transfer_config": TransferConfig(use_threads=False)}
        return super().get_default_settings() | tuned

    @cached_property
    def connection(self) -> Any:
        # One for all threads, which share only its client. Each new one takes long to make.
        return super().connection

    def _open(self, name: str, mode: str = "rb") -> File:
        """In one request, where the parent class makes three."""
        if mode != "rb":
            return super()._open(name, mode)
        client = self.connection.meta.client
        try:
            reply = client.get_object(Bucket=self.bucket_name, Key=self._normalize_name(name))
        except client.exceptions.NoSuchKey:
            raise FileNotFoundError(name) from None
        copy = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        shutil.copyfileobj(reply["Body"], copy)
        copy.seek(0)
        return File(copy, name)

    def _save(self, name: str, content: File) -> str:
        """A small file needs none of the machinery for uploading in parts."""
        if content.size > IN_MEMORY_BYTES:
            return super()._save(name, content)
        key, body = self._normalize_name(name), b"".join(content.chunks())
        self.connection.meta.client.put_object(Bucket=self.bucket_name, Key=key, Body=body)
        return name

    def check(self) -> None:
        """Refuse to start on a bucket that cannot be used, rather than fail at each file."""
        try:
            self.connection.meta.client.head_bucket(Bucket=self.bucket_name)
        except (exceptions.BotoCoreError, exceptions.ClientError) as error:
            raise Refusal(
                f"Cannot use the bucket '{self.bucket_name}'. Check that it exists, and the "
                f"SAMEKIND_S3_ variables. {error}"
            ) from error


def is_away(error: BaseException) -> bool:
    if isinstance(error, exceptions.ClientError):
        return error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500
    return isinstance(error, exceptions.ConnectionError | exceptions.HTTPClientError)
