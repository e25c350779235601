"""The files of an export: tables, and copies of images that other tools open the right way up."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from PIL import ExifTags, Image

from annotator.images.fragments import file_of, time_in
from annotator.tables import write_csv
from training.imaging import decode_with_details

PATH_COLUMNS = ("image1", "image2", "path", "copy", "clip")
ROW_GROUP = 20_000

Columns = dict[str, type]
Rows = Iterable[Sequence[object]]
EXTENSIONS = {"JPEG": ".jpg", "PNG": ".png"}
LOSSY = ("JPEG", "HEIF", "AVIF")
PNG_BIT_DEPTH = 24  # where its header gives it


def write_table(file: Path, columns: Columns, rows: Rows) -> None:
    """The file's extension chooses the format."""
    if file.suffix == ".parquet":
        _write_parquet(file, columns, iter(rows))
    elif file.suffix == ".jsonl":
        with file.open("w", encoding="utf-8", newline="") as stream:
            for row in rows:
                record = dict(zip(columns, row, strict=True))
                stream.write(json.dumps(record, ensure_ascii=False) + "\n")
    else:
        write_csv(file, list(columns), rows, PATH_COLUMNS)


def with_clips(
    columns: Columns, rows: Rows, paths: Sequence[tuple[str, int]]
) -> tuple[Columns, Rows]:
    """Adds each frame's clip and time to rows that begin with a path, if any is a frame's."""
    if all(time_in(path) is None for path, _ in paths):
        return columns, rows

    def longer(row: Sequence[object]) -> Sequence[object]:
        seconds = time_in(path := str(row[0]))
        return *row, "" if seconds is None else file_of(path), seconds

    return columns | {"clip": str, "seconds": float}, map(longer, rows)


def _write_parquet(file: Path, columns: Columns, rows: Iterator[Sequence[object]]) -> None:
    import pyarrow  # large, and seldom needed
    import pyarrow.parquet

    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, ROW_GROUP)):
            writer.write_table(pyarrow.table(list(zip(*batch, strict=True)), schema=schema))


def write_copy(content: bytes, stem: Path) -> Path:
    """The original bytes where they are plain, and otherwise what the annotators saw."""
    if extension := _plain_extension(content):
        file = stem.with_name(stem.name + extension)
        file.write_bytes(content)
        return file
    decoded = decode_with_details(content, accepted=True)
    file = stem.with_name(stem.name + (".jpg" if decoded.format in LOSSY else ".png"))
    decoded.image.save(file, quality=95)
    return file


def _plain_extension(content: bytes) -> str | None:
    try:
        with Image.open(io.BytesIO(content), formats=list(EXTENSIONS)) as image:
            deep = image.format == "PNG" and content[PNG_BIT_DEPTH] > 8
            turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
            plain = image.mode in ("RGB", "L") and not (
                deep or turned or image.has_transparency_data
            )
            return EXTENSIONS.get(image.format or "") if plain else None
    except Exception:  # whatever troubles plain Pillow would trouble the other tool too
        return None
