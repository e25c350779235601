"""The data folder. Importing this module creates nothing."""

import os
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from annotator.errors import Refusal


def location() -> Path:
    chosen = os.environ.get("SAMEKIND_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("samekind", False)


def create() -> Path:
    home = location()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "tmp").mkdir(exist_ok=True)
    except OSError as error:
        raise Refusal(
            f"Cannot use {home} as the data folder: {error.strerror}. "
            "Set SAMEKIND_HOME to a folder that you can write to."
        ) from error
    return home


@cache
def secret_key() -> str:
    """The key that signs sessions, made on first use."""
    path = create() / "secret-key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
