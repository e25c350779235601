"""The bundle's files, and its description in JSON."""

import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from safetensors import SafetensorError

from training.bodies.loading import SPEC_FILE, WEIGHTS_FILE
from training.bodies.names import BackboneUnavailable
from training.formats import MODEL, UnreadableFormat

MANIFEST_FILE = MODEL.manifest
HEAD_FILE = "head.safetensors"
EXAMPLES_FILE = "examples.safetensors"
KNOWN_FILE = "known.safetensors"
WORDS_FILE = "known.json"
CLASSES, INDIVIDUALS = "classes", "individuals"
FILES = (MANIFEST_FILE, HEAD_FILE, EXAMPLES_FILE, SPEC_FILE, WEIGHTS_FILE)
FILES_FOR = {
    CLASSES: FILES,
    INDIVIDUALS: (MANIFEST_FILE, KNOWN_FILE, WORDS_FILE, SPEC_FILE, WEIGHTS_FILE),
}
# By the purpose that a reader wanted.
OTHER_PURPOSE = {
    CLASSES: "This model knows individuals, not classes. Use `samekind match`.",
    INDIVIDUALS: "This model knows classes, not individuals. Use `samekind predict`.",
}
DAMAGE = (OSError, ValueError, LookupError, TypeError, SafetensorError, BackboneUnavailable)


class UnreadableBundle(ValueError):
    """The message is written for the user."""


def is_bundle(path: Path) -> bool:
    return (path / MANIFEST_FILE).is_file()


def write_manifest(folder: Path, description: dict[str, Any]) -> None:
    (folder / MANIFEST_FILE).write_text(MODEL.dumps(description), encoding="utf-8")


def finish(folder: Path, description: dict[str, Any]) -> None:
    """Call it last, as the manifest marks a whole bundle."""
    write_manifest(folder, description)
    for name in FILES_FOR[description.get("purpose", CLASSES)]:
        # safetensors makes its files private, whatever the umask.
        shutil.copymode(folder / MANIFEST_FILE, folder / name)


@contextmanager
def opened(path: str | Path, purpose: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Its folder and description. Any damage that the reader meets becomes `UnreadableBundle`."""
    try:
        with unpacked(Path(path).expanduser()) as folder:
            yield folder, read_manifest(folder, purpose)
    except UnreadableBundle:
        raise
    except (*DAMAGE, zipfile.BadZipFile, zlib.error) as error:
        raise UnreadableBundle(f"The model at {path} is damaged: {error}") from error


def read_manifest(folder: Path, purpose: str = CLASSES) -> dict[str, Any]:
    try:
        description = MODEL.loads((folder / MANIFEST_FILE).read_bytes())
    except UnreadableFormat as error:
        raise UnreadableBundle(str(error)) from error
    if description.get("purpose", CLASSES) != purpose:
        raise UnreadableBundle(OTHER_PURPOSE[purpose])
    if missing := [name for name in FILES_FOR[purpose] if not (folder / name).is_file()]:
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
            for name in entries.keys() & {*FILES, *FILES_FOR[INDIVIDUALS]}:
                with archive.open(entries[name]) as source, Path(scratch, name).open("wb") as copy:
                    shutil.copyfileobj(source, copy)
            yield Path(scratch)
    elif path.exists():
        raise UnreadableBundle(f"{path} is not a model: a folder or zip with {MANIFEST_FILE}.")
    else:
        raise UnreadableBundle(f"There is no model at {path}.")
