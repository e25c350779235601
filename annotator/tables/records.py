"""JSON, JSON Lines and Parquet: a list of objects as a table."""

import json
import re
from collections.abc import Iterator
from typing import Any

from annotator.tables import label_studio
from annotator.tables.table import Row, Table, TableError, check_packing, heading_key, tidy

# Besides spaces and commas, pasted JSON comes with comment lines and Markdown fences.
BETWEEN_VALUES = re.compile(r"(?:[\s,\ufeff]|(?://|#|```)[^\r\n]*+)*+")
JSON_START = re.compile(BETWEEN_VALUES.pattern + r"""(\{\s*["'}]|\[\s*[{\[\]])""")
MAX_PARQUET_ROWS = 2_000_000
CELL_BYTES = 8

Records = list[tuple[str, dict[str, Any]]]


def looks_like_json(text: str) -> bool:
    return JSON_START.match(text) is not None


def read_json(text: str, notes: list[str]) -> Table:
    records = _records(text)
    if any(label_studio.is_task(record) for _, record in records):
        records = label_studio.flatten(records)
    return _table(records, notes)


def read_parquet(content: bytes) -> Table:
    import pyarrow  # large, and seldom needed
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        if file.metadata.num_rows > MAX_PARQUET_ROWS:
            raise TableError(f"The file has over {MAX_PARQUET_ROWS:,} rows. Split it in parts.")
        described = file.metadata
        unpacked = sum(described.row_group(n).total_byte_size for n in range(file.num_row_groups))
        check_packing(len(content), unpacked + CELL_BYTES * described.num_rows * len(file.schema))
        records = file.read().to_pylist()
    except (pyarrow.ArrowException, OSError) as error:
        raise TableError("This Parquet file is damaged. Save it again.") from error
    return _table([(f"Row {n}", record) for n, record in enumerate(records, 1)], [])


def _table(records: Records, notes: list[str]) -> Table:
    headings: dict[str, str] = {}
    for key in dict.fromkeys(key for _, record in records for key in record):
        headings[key] = next(
            (known for known in headings.values() if heading_key(known) == heading_key(key)),
            tidy(key),
        )
        if len(headings) > 1000:
            raise TableError("The records have over 1,000 different keys, so they are no table.")
    rows = [
        Row(place, {headings[key]: _text(value) for key, value in record.items()})
        for place, record in records
        if record
    ]
    return Table(list(dict.fromkeys(headings.values())), rows, notes)


def _records(text: str) -> Records:
    values = list(_values(text))
    if len(values) == 1 and isinstance(values[0][1], list):
        values = [(f"Record {n}", value) for n, value in enumerate(values[0][1], 1)]
    for place, value in values:
        if not isinstance(value, dict):
            raise TableError(f'{place}: expected an object, such as {{"image": "a.jpg"}}.')
    return values


def _values(text: str) -> Iterator[tuple[str, Any]]:
    """Each top-level value, whether there is one in all, one a line, or each spans lines."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while (gap := BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise TableError(
                f"Line {error.lineno}: not valid JSON at character {error.colno} ({error.msg})."
            ) from error
        except (RecursionError, ValueError) as error:
            raise TableError(f"Line {line}: a value is too long or nested too deeply.") from error
        yield f"Line {line}", value


def _text(value: object) -> str:
    if value is None or value != value:  # pandas writes NaN for an empty cell
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return text.encode("utf-8", "replace").decode()  # JSON allows half a surrogate pair
