"""Which database and which file storage the environment asks for, as Django settings."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url

SQLITE_OPTIONS = {
    # A deferred transaction that reads and then writes fails at once when another one writes.
    "transaction_mode": "IMMEDIATE",
    "timeout": 60,
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
}
POSTGRESQL_OPTIONS = {
    "application_name": "samekind",
    "connect_timeout": 10,
    # Without these, a server that loses power keeps its clients waiting for hours.
    "keepalives_idle": 20,
    "keepalives_interval": 5,
    "keepalives_count": 3,
}
S3_OPTIONS = {
    "SAMEKIND_S3_BUCKET": "bucket_name",
    "SAMEKIND_S3_PREFIX": "location",
    "SAMEKIND_S3_ENDPOINT": "endpoint_url",
    "SAMEKIND_S3_REGION": "region_name",
    "SAMEKIND_S3_ACCESS_KEY": "access_key",
    "SAMEKIND_S3_SECRET_KEY": "secret_key",
}


def database(environment: Mapping[str, str], home: Path) -> dict[str, Any]:
    chosen: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": home / "samekind.sqlite3",
    }
    if url := environment.get("DATABASE_URL"):
        chosen = _parsed(url)
    if chosen["ENGINE"].endswith("sqlite3"):
        return chosen | {"CONN_MAX_AGE": None, "OPTIONS": dict(SQLITE_OPTIONS)}
    _require("psycopg", "DATABASE_URL")
    options = POSTGRESQL_OPTIONS | chosen.get("OPTIONS", {})
    return chosen | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options}


def _parsed(url: str) -> dict[str, Any]:
    try:
        parsed = dict(dj_database_url.parse(url))
    except ValueError:
        parsed = {}
    if not str(parsed.get("ENGINE")).endswith(("sqlite3", "postgresql")):
        # Without the address itself, which holds a password.
        raise SystemExit(
            "DATABASE_URL must look like postgresql://user:password@host:5432/name, with any "
            "special characters in the password percent-encoded."
        )
    return parsed


def file_storage(environment: Mapping[str, str]) -> dict[str, Any]:
    given = {name: environment[name] for name in S3_OPTIONS if environment.get(name)}
    if not given:
        return {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    if "SAMEKIND_S3_BUCKET" not in given:
        raise SystemExit(f"{next(iter(given))} is set, but SAMEKIND_S3_BUCKET is not.")
    _require("storages", "SAMEKIND_S3_BUCKET")
    options = {S3_OPTIONS[name]: value for name, value in given.items()}
    options["location"] = options.get("location", "").strip("/")
    return {"BACKEND": "annotator.core.object_store.ObjectStore", "OPTIONS": options}


def _require(module: str, variable: str) -> None:
    if not find_spec(module):
        raise SystemExit(f"{variable} needs the team extra. In the clone: pip install '.[team]'")
