"""The file that says what an export is, and which version of the layout it has."""

from pathlib import Path
from typing import Any

from annotator.core.errors import Refusal
from training.formats import EXPORT, UnreadableFormat

MANIFEST = EXPORT.manifest


def write_manifest(folder: Path, format: str, **facts: Any) -> dict[str, Any]:
    """Call it last: it lists what the folder holds."""
    manifest = {"format": format, **facts}
    files = sorted(entry.name for entry in folder.iterdir())
    (folder / MANIFEST).write_text(EXPORT.dumps(manifest | {"files": files}), encoding="utf-8")
    return {"format_version": EXPORT.version, **manifest}


def read_manifest(content: bytes) -> dict[str, Any]:
    try:
        return EXPORT.loads(content)
    except UnreadableFormat as error:
        raise Refusal(str(error)) from error
