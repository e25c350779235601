"""Which folder of a path names its class."""

import unicodedata
from collections.abc import Iterable

from training.imaging.decoder import has_image_suffix

_SPLITS = frozenset({"train", "training", "val", "valid", "validation", "test", "testing"})
_NO_CLASS = "no_label"  # CVAT's folder for images without one.


def folder_classes(paths: Iterable[str], level: int | None = None) -> dict[str, str]:
    """The class of each path that has one.

    That is its first folder, as for torchvision's `ImageFolder`, after any that wrap the whole
    set or name its splits: `photos/train/cat/indoors/1.jpg` is a cat. `level` picks one instead.
    """
    paths = list(paths)
    level = level or class_level(paths)
    names = {path: folder_at(path, level) for path in paths}
    return {path: name for path, name in names.items() if name and name != _NO_CLASS}


def folder_at(path: str, level: int) -> str:
    """The folder at a level: 1 is the outermost, -1 holds the file. Empty if there is none."""
    folders = path.split("/")[:-1]
    if not 0 < abs(level) <= len(folders):
        return ""
    # macOS spells accents as two characters, and keyboards as one.
    return unicodedata.normalize("NFC", folders[level - 1 if level > 0 else level]).strip()


def class_level(paths: Iterable[str]) -> int:
    """The first level whose folders neither wrap the whole set nor name its splits."""
    paths = list(paths)
    # A folder of notes beside the images should not be taken for a class.
    likely = [path for path in paths if has_image_suffix(path)] or paths
    folders = {tuple(path.split("/")[:-1]) for path in likely}
    level = 1
    while True:
        names = {parts[level - 1] for parts in folders if len(parts) >= level}
        wraps = len(names) == 1 and any(len(parts) > level for parts in folders)
        # It takes two, as "train" alone can be a class.
        if not wraps and len({name.lower() for name in names} & _SPLITS) < 2:
            return level
        level += 1
