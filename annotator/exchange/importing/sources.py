"""Finds the table in what a user brought: a file, or one of our exports as a folder or a zip."""

import io
import zipfile
from pathlib import Path, PurePosixPath

from annotator.core.errors import Refusal
from annotator.exchange.manifest import MANIFEST, read_manifest
from annotator.tables.reading import MAX_BYTES


def table_at(path: Path) -> bytes:
    try:
        if path.is_dir():
            if not (path / MANIFEST).is_file():
                raise Refusal(f"{path} is a folder, and not an export. Name the table's file.")
            path = path / _table_name((path / MANIFEST).read_bytes())
        elif (path.parent / MANIFEST).is_file():
            read_manifest((path.parent / MANIFEST).read_bytes())  # refuses a newer export's table
        if path.is_file() and zipfile.is_zipfile(path) and (table := _exported_table(path)):
            return table  # read in place, as the images beside it may be large
        with path.open("rb") as stream:
            return stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error


def table_in(content: bytes) -> bytes:
    is_zip = zipfile.is_zipfile(io.BytesIO(content))
    return (_exported_table(io.BytesIO(content)) if is_zip else None) or content


def _exported_table(archive: Path | io.BytesIO) -> bytes | None:
    """None for any other zip, such as a workbook."""
    try:
        with zipfile.ZipFile(archive) as packed:
            if MANIFEST not in packed.namelist():
                return None
            with packed.open(MANIFEST) as manifest:
                name = _table_name(manifest.read(2**24))
            with packed.open(name) as table:
                return table.read(MAX_BYTES + 1)
    except Refusal:
        raise
    except Exception as error:  # a damaged archive can raise nearly anything
        raise Refusal("The archive is damaged or incomplete.") from error


def _table_name(manifest: bytes) -> str:
    name = read_manifest(manifest).get("table")
    if not isinstance(name, str):
        raise Refusal("This export holds a model, not answers.")
    return PurePosixPath(name).name
