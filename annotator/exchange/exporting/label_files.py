"""Writes a class for every image, as a table and, if wanted, as class folders."""

import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import numpy as np

from annotator.exchange.anonymous import Progress
from annotator.exchange.exporting.copies import write_copy
from annotator.exchange.exporting.selection import SOURCES, ChosenLabels
from annotator.exchange.exporting.snapshot import Snapshot
from annotator.exchange.exporting.table_files import Columns, write_table
from annotator.exchange.manifest import MANIFEST
from annotator.exchange.pairing.splits import SPLITS
from annotator.tables import fold

TABLE = "labels.csv"
COLUMNS: Columns = {
    **{"path": str, "class": str, "source": str, "confidence": float},
    **{"subject": str, "sha256": str},
}
FORBIDDEN_CHARACTER = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^[. ]|[. ]$')
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
MAX_NAME_BYTES = 200


class FileNames:
    """Hands out names that every system accepts, and that differ in more than letter case."""

    def __init__(self, *reserved: str) -> None:
        self.uses = dict.fromkeys(reserved, 1)

    def claim(self, wanted: str) -> str:
        short = wanted.encode()[:MAX_NAME_BYTES].decode(errors="ignore")
        name = stem = FORBIDDEN_CHARACTER.sub("_", short) or "_"
        if WINDOWS_DEVICE.match(stem):
            name = stem = f"_{stem}"
        while fold(name) in self.uses:
            self.uses[fold(stem)] += 1
            name = f"{stem}-{self.uses[fold(stem)]}"
        self.uses[fold(name)] = 1
        return name


def write_labels(
    folder: Path, snapshot: Snapshot, chosen: ChosenLabels, as_folders: bool, progress: Progress
) -> dict[str, int]:
    """Returns how many images have their class from each source."""
    columns = dict(COLUMNS)
    extras = []
    if chosen.split is not None:
        columns["split"] = str
        extras.append([SPLITS[split] for split in chosen.split])
    if as_folders:
        columns["copy"] = str
        extras.append(list(_write_folders(folder, snapshot, chosen, progress)))
    rows = (
        (path, *_facts(snapshot, chosen, row), *(extra[row] for extra in extras))
        for path, row in snapshot.paths
    )
    write_table(folder / TABLE, columns, rows)
    counts = np.bincount(chosen.source, minlength=len(SOURCES)).tolist()
    by_source = dict(zip(("without_class", *SOURCES[1:]), counts, strict=True))
    return {"images": len(snapshot.images), **by_source}


def _facts(snapshot: Snapshot, chosen: ChosenLabels, row: int) -> tuple[object, ...]:
    image, known = snapshot.images[row], chosen.classes[row] >= 0
    name = snapshot.class_names[chosen.classes[row]] if known else ""
    confidence = round(float(chosen.confidence[row]), 4) if known else None
    return name, SOURCES[chosen.source[row]], confidence, image.subject, image.sha256


def _write_folders(
    folder: Path, snapshot: Snapshot, chosen: ChosenLabels, progress: Progress
) -> Iterator[str]:
    """Each image's copy. One with no class has none: its folder would pass for a class."""
    folder_names = FileNames(TABLE, MANIFEST, "no_label")
    class_folders = [folder_names.claim(name) for name in snapshot.class_names]
    file_names: dict[Path, FileNames] = {}
    for row, image in enumerate(snapshot.images):
        progress(row, len(snapshot.images))
        if chosen.classes[row] < 0:
            yield ""
            continue
        split = "" if chosen.split is None else SPLITS[chosen.split[row]]
        place = folder / split / class_folders[chosen.classes[row]]
        place.mkdir(parents=True, exist_ok=True)
        stem = file_names.setdefault(place, FileNames()).claim(PurePosixPath(image.path).stem)
        yield write_copy(snapshot.original(row), place / stem).relative_to(folder).as_posix()
