"""The data folder. Importing this module creates nothing."""

import os
import secrets
from functools import cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from annotator.core.errors import Refusal
from training.formats import DATA_FOLDER, UnreadableFormat


def location() -> Path:
    chosen = os.environ.get("SAMEKIND_HOME")
    return Path(chosen).expanduser().resolve() if chosen else user_data_path("samekind", False)


def create() -> Path:
    """Whatever writes to the folder comes through here, so a newer release's is left as it is."""
    home = location()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        _check_format(home)
        (home / "tmp").mkdir(exist_ok=True)
    except OSError as error:
        raise Refusal(
            f"Cannot use {home} as the data folder: {error.strerror}. "
            "Set SAMEKIND_HOME to a folder that you can write to."
        ) from error
    return home


def _check_format(home: Path) -> None:
    manifest = home / DATA_FOLDER.manifest
    if not manifest.exists():
        # Under a lock and renamed, so that a process which starts meanwhile never reads half.
        with FileLock(manifest.with_suffix(".lock")):
            if not manifest.exists():
                draft = manifest.with_suffix(".unfinished")
                with draft.open("w", encoding="utf-8") as stream:
                    stream.write(DATA_FOLDER.dumps({}))
                    stream.flush()
                    os.fsync(stream.fileno())
                draft.replace(manifest)
    try:
        DATA_FOLDER.loads(manifest.read_bytes())
    except UnreadableFormat as error:
        raise Refusal(f"Cannot use {home}. {error}") from error


@cache
def secret_key() -> str:
    """The key that signs sessions, made on first use."""
    path = create() / "secret-key"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()
