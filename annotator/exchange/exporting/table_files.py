"""Rows to CSV, JSON Lines or Parquet, a few at a time."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from annotator.tables import write_csv

PATH_COLUMNS = ("image1", "image2", "path", "copy")
ROW_GROUP = 20_000

Columns = dict[str, type]
Rows = Iterable[Sequence[object]]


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


def _write_parquet(file: Path, columns: Columns, rows: Iterator[Sequence[object]]) -> None:
    import pyarrow  # large, and seldom needed
    import pyarrow.parquet

    types = {str: pyarrow.string(), int: pyarrow.int64(), float: pyarrow.float64()}
    schema = pyarrow.schema([(name, types[kind]) for name, kind in columns.items()])
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, ROW_GROUP)):
            writer.write_table(pyarrow.table(list(zip(*batch, strict=True)), schema=schema))
