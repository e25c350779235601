"""Writes a class for every image, as a table and, if wanted, as class folders."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path, PurePosixPath
from typing import Any

from annotator.exchange.anonymous import Progress
from annotator.exchange.exporting import croissant
from annotator.exchange.exporting.certificate_files import FILES, write_certificate
from annotator.exchange.exporting.files import Columns, with_clips, write_copy, write_table
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.exporting.pair_files import choose_splits
from annotator.exchange.exporting.snapshot import Snapshot
from annotator.exchange.manifest import MANIFEST
from annotator.exchange.pairing.splits import SPLITS
from annotator.images.fragments import file_of
from annotator.knowledge.labels import SOURCES, Label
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
    folder: Path, snapshot: Snapshot, options: ExportOptions, progress: Progress
) -> dict[str, Any]:
    """Returns the manifest's facts: counts by source, and the certificate if there is one."""
    labels, split = snapshot.labels(), choose_splits(snapshot, snapshot.answered_pairs(), options)
    splits = [""] * len(labels) if split is None else [SPLITS[each] for each in split]
    extras: dict[str, list[str]] = {} if split is None else {"split": splits}
    if options.format == Format.FOLDERS:
        extras["copy"] = list(_write_folders(folder, snapshot, labels, splits, progress))

    def cells(path: str, row: int) -> tuple[object, ...]:
        image, label = snapshot.images[row], labels[row]
        name = snapshot.class_names.get(label.class_id or 0, "")
        facts = path, name, label.source, label.confidence, image.subject, image.sha256
        return *facts, *(extra[row] for extra in extras.values()), int(label.disputed)

    columns = COLUMNS | dict.fromkeys(extras, str) | {"disputed": int}
    columns, rows = with_clips(columns, starmap(cells, snapshot.paths), snapshot.paths)
    write_table(folder / TABLE, columns, rows)
    croissant.write_croissant(folder / TABLE, columns, f"{snapshot.project.slug}-labels")
    counts = Counter(label.source for label in labels)
    by_source = {source or "without_class": counts[source] for source in SOURCES}
    totals = {"images": len(labels), **by_source, "disputed": sum(each.disputed for each in labels)}
    record = write_certificate(folder / TABLE, snapshot, labels)
    return {"table": TABLE, "counts": totals} | ({"certificate": record} if record else {})


def _stem(path: str) -> str:
    """`clip.mp4#t=1.500` gives `clip-t-1-500`, and a box's path keeps its place likewise."""
    file = file_of(path)
    return PurePosixPath(file).stem + re.sub(r"\W", "-", path.removeprefix(file))


def _write_folders(
    folder: Path, snapshot: Snapshot, labels: list[Label], splits: list[str], progress: Progress
) -> Iterator[str]:
    """Each image's copy. One with no class has none: its folder would pass for a class."""
    folder_names = FileNames(TABLE, MANIFEST, "no_label", croissant.FILE, *FILES)
    class_folders = {pk: folder_names.claim(name) for pk, name in snapshot.class_names.items()}
    file_names: dict[Path, FileNames] = {}
    for row, image in enumerate(snapshot.images):
        progress(row, len(snapshot.images))
        if (class_id := labels[row].class_id) is None:
            yield ""
            continue
        place = folder / splits[row] / class_folders[class_id]
        place.mkdir(parents=True, exist_ok=True)
        stem = file_names.setdefault(place, FileNames()).claim(_stem(image.path))
        yield write_copy(snapshot.original(row), place / stem).relative_to(folder).as_posix()
