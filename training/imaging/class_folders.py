"""Which folder of a path names its class."""

import unicodedata
from collections.abc import Iterable

_SPLITS = frozenset({"train", "training", "val", "valid", "validation", "test", "testing"})
_NO_CLASS = "no_label"  # CVAT's folder for images without one.


def folder_classes(paths: Iterable[str], level: int | None = None) -> dict[str, str]:
    """The class of each path that has one.

    That is its first folder, as for torchvision's `ImageFolder`, after any that wrap the whole
    set or name a split: `photos/train/cat/indoors/1.jpg` is a cat. `level` picks a folder instead.
    """
    folders = {path: path.split("/")[:-1] for path in paths}
    if level is None:
        depth = _wrapping_depth({tuple(_without_splits(parts)) for parts in folders.values()})
        names = {path: _first(_without_splits(parts)[depth:]) for path, parts in folders.items()}
    else:
        names = {path: folder_at(path, level) for path in folders}
    return {path: name for path, name in names.items() if name and name != _NO_CLASS}


def folder_at(path: str, level: int) -> str:
    """The folder at a level: 1 is the outermost, -1 holds the file. Empty if there is none."""
    folders = path.split("/")[:-1]
    if not 0 < abs(level) <= len(folders):
        return ""
    return _first([folders[level - 1 if level > 0 else level]])


def _first(folders: list[str]) -> str:
    # macOS spells accents as two characters, and keyboards as one.
    return unicodedata.normalize("NFC", folders[0]).strip() if folders else ""


def _without_splits(folders: list[str]) -> list[str]:
    """The folder that holds the file stays, since "train" can also be a class."""
    return [name for name in folders[:-1] if name.lower() not in _SPLITS] + folders[-1:]


def _wrapping_depth(folders: set[tuple[str, ...]]) -> int:
    depth = 0
    while True:
        deeper = [parts for parts in folders if len(parts) > depth]
        if len({parts[depth] for parts in deeper}) != 1 or max(map(len, deeper)) == depth + 1:
            return depth
        depth += 1
