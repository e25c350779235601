"""`export.json`, which says what an export is and which version of the layout it has."""

import json
from pathlib import Path
from typing import Any

from annotator.errors import Refusal

MANIFEST = "export.json"
FORMAT_VERSION = 1


def write_manifest(folder: Path, format: str, **facts: Any) -> dict[str, Any]:
    """Call it last: it lists what the folder holds."""
    manifest = {"format_version": FORMAT_VERSION, "format": format, **facts}
    files = sorted(entry.name for entry in folder.iterdir())
    text = json.dumps(manifest | {"files": files}, indent=2, ensure_ascii=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")
    return manifest


def read_manifest(content: bytes) -> dict[str, Any]:
    try:
        manifest = json.loads(content)
        newer = manifest["format_version"] > FORMAT_VERSION
    except (ValueError, LookupError, TypeError) as error:
        raise Refusal(f"{MANIFEST} is damaged, or was not written by SameKind.") from error
    if newer:
        raise Refusal("This export was written by a newer SameKind. Upgrade to read it.")
    return manifest
