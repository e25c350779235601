"""The version of each stored format, and the one check of it.

All four are here, below `annotator`, because this library reads two of them. CONTRIBUTING.md says
how to change one.
"""

import json
from dataclasses import dataclass
from typing import Any


class UnreadableFormat(ValueError):
    """The message is written for the user."""


@dataclass(frozen=True)
class StoredFormat:
    noun: str
    manifest: str  # The name of the JSON file that gives the version.
    version: int  # The newest that is read, and the one written unless `dumps` is given another.

    def dumps(self, facts: dict[str, Any]) -> str:
        manifest = {"format_version": self.version, **facts}
        return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"

    def loads(self, content: bytes) -> dict[str, Any]:
        """Nothing else in a manifest, or beside it, can be relied on until this has passed."""
        try:
            manifest = json.loads(content)
            found = manifest["format_version"]
        except (ValueError, LookupError, TypeError):
            found = None
        if type(found) is not int or found < 1:
            raise UnreadableFormat(
                f"This {self.noun}'s {self.manifest} is damaged, or was not written by SameKind."
            )
        if found > self.version:
            raise UnreadableFormat(
                f"This {self.noun} was written by a newer SameKind: it has format {found}, and "
                f"this one reads up to format {self.version}. Upgrade SameKind to open it."
            )
        return manifest


DATA_FOLDER = StoredFormat("data folder", "samekind-data.json", 1)
BACKUP = StoredFormat("backup", "samekind-backup.json", 1)
# 2 adds the "pooled" family of backbones, and gives `transformers` weights their hub names.
# 3 adds models of individuals, which have no classes.
MODEL = StoredFormat("model", "samekind-model.json", 3)
EXPORT = StoredFormat("export", "samekind-export.json", 1)
