"""Writes a pair export: its table and, for private projects and Hugging Face, its images."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from annotator.exchange import anonymous
from annotator.exchange.exporting.copies import write_copy
from annotator.exchange.exporting.huggingface import write_imagefolder
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.exporting.selection import ChosenPairs, random_stream
from annotator.exchange.exporting.snapshot import CHUNK, REASONS, Snapshot
from annotator.exchange.exporting.table_files import Columns, write_table
from annotator.exchange.pairing.splits import SPLITS

COLUMNS: Columns = {
    **{"image1": str, "image2": str, "same": int, "source": str},
    **{"votes_same": int, "votes_different": int, "confidence": float, "reason": str},
    **{"sha256_1": str, "sha256_2": str, "split": str},
}
# A hash finds the original, and the rest trace a pair to the model's view of its classes.
NOT_PRIVATE = ("votes_same", "votes_different", "confidence", "reason", "sha256_1", "sha256_2")

# Writes one image into a folder, and returns its file.
WriteImage = Callable[[int, Path], Path]


def write_pairs(
    folder: Path,
    snapshot: Snapshot,
    chosen: ChosenPairs,
    options: ExportOptions,
    progress: anonymous.Progress,
) -> str:
    """Returns the name of the table."""
    private = snapshot.project.private
    paths = {row: image.path for row, image in enumerate(snapshot.images)}
    order = chosen.pairs.images().tolist()
    write_image = _ordinary_writer(snapshot)
    if private:
        rng = random_stream(snapshot, options, f"names at {snapshot.revision}")
        chosen = replace(chosen, pairs=anonymous.shuffled(chosen.pairs, rng))
        names = anonymous.anonymous_names(chosen.pairs.images(), rng)
        order, write_image = list(names), _private_writer(snapshot, names)

    is_imagefolder = options.format == Format.HUGGINGFACE
    copies = {}
    for done, row in enumerate(order if private or is_imagefolder else ()):
        progress(done, len(order))
        split = SPLITS[0 if chosen.split is None else chosen.split[row]]
        place = folder / split / "images" if is_imagefolder else folder / "images"
        place.mkdir(parents=True, exist_ok=True)
        copies[row] = write_image(row, place).relative_to(folder).as_posix()
    if is_imagefolder:
        write_imagefolder(folder, snapshot.project, chosen, copies)

    left_out = {*(NOT_PRIVATE if private else ()), *(["split"] if chosen.split is None else ())}
    columns = {name: kind for name, kind in COLUMNS.items() if name not in left_out}
    records = _records(snapshot, chosen, copies if private else paths, progress)
    table = f"pairs.{Format.CSV if is_imagefolder else options.format}"
    write_table(folder / table, columns, ([each[name] for name in columns] for each in records))
    return table


def _ordinary_writer(snapshot: Snapshot) -> WriteImage:
    # Named by hash: a folder called "test" in a user's path would pass for a split.
    return lambda row, place: write_copy(
        snapshot.original(row), place / snapshot.images[row].sha256
    )


def _private_writer(snapshot: Snapshot, names: Mapping[int, str]) -> WriteImage:
    sizes = ((snapshot.images[row].width, snapshot.images[row].height) for row in names)
    size = anonymous.common_size(sizes, max(anonymous.USUAL_SIZE, snapshot.project.image_size))

    def write(row: int, place: Path) -> Path:
        anonymous.write_plain_image(snapshot.original(row), place / names[row], size)
        return place / names[row]

    return write


def _records(
    snapshot: Snapshot, chosen: ChosenPairs, paths: Mapping[int, str], progress: anonymous.Progress
) -> Iterator[dict[str, object]]:
    total = len(chosen.pairs)
    for start in range(0, total, CHUNK):
        progress(start, total)
        chunk = chosen.pairs.take(np.arange(start, min(start + CHUNK, total)))
        lists = [getattr(chunk, each.name).tolist() for each in fields(chunk)]
        for first, second, same, confidence, yes, no, reason in zip(*lists, strict=True):
            yield {
                "image1": paths[first],
                "image2": paths[second],
                "same": int(same),
                "source": "answered" if reason >= 0 else "inferred",
                "votes_same": yes,
                "votes_different": no,
                "confidence": round(confidence, 4),
                "reason": REASONS[reason] if reason >= 0 else "",
                "sha256_1": snapshot.images[first].sha256,
                "sha256_2": snapshot.images[second].sha256,
                "split": "" if chosen.split is None else SPLITS[chosen.split[first]],
            }
