"""The bundle's files, and its description in JSON."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from training.bodies.loading import SPEC_FILE, WEIGHTS_FILE

FORMAT = 1
MANIFEST_FILE = "samekind-model.json"
HEAD_FILE = "head.safetensors"
EXAMPLES_FILE = "examples.safetensors"
FILES = (MANIFEST_FILE, HEAD_FILE, EXAMPLES_FILE, SPEC_FILE, WEIGHTS_FILE)


class UnreadableBundle(ValueError):
    """The message is written for the user."""


def is_bundle(path: Path) -> bool:
    return (path / MANIFEST_FILE).is_file()


def write_manifest(folder: Path, description: dict[str, Any]) -> None:
    text = json.dumps(description, indent=2, ensure_ascii=False)
    (folder / MANIFEST_FILE).write_text(text + "\n", encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    description = json.loads((folder / MANIFEST_FILE).read_text(encoding="utf-8"))
    if description["format"] != FORMAT:
        raise UnreadableBundle(
            f"This model is in format {description['format']}, and this SameKind reads format "
            f"{FORMAT}. Upgrade SameKind, or export the model again."
        )
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise UnreadableBundle(
            f"The model lacks {', '.join(missing)}. Export it again with the format 'model'."
        )
    return description


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """The folder that holds the bundle's files, which may have come as a zip."""
    if is_bundle(path):
        yield path
    elif zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            # Only the known names are written, so no entry can lead outside the folder.
            entries = {PurePosixPath(name).name: name for name in archive.namelist()}
            if MANIFEST_FILE not in entries:
                raise UnreadableBundle(f"{path} is not a model: it holds no {MANIFEST_FILE}.")
            for name in entries.keys() & FILES:
                with archive.open(entries[name]) as source, Path(scratch, name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            yield Path(scratch)
    elif path.exists():
        raise UnreadableBundle(f"{path} is not a model: a folder or zip with {MANIFEST_FILE}.")
    else:
        raise UnreadableBundle(f"There is no model at {path}.")
