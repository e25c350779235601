"""Reads a table in whichever form it was saved. The content decides, not the file's extension."""

from collections.abc import Callable, Iterable

from annotator.tables.delimited import read_delimited
from annotator.tables.encodings import decode
from annotator.tables.header import table_from_grid
from annotator.tables.pair_lists import as_pairs
from annotator.tables.records import looks_like_json, read_json, read_parquet
from annotator.tables.table import Table, TableError, heading_key
from annotator.tables.workbooks import read_workbook

MAX_BYTES = 256 * 2**20
ZIP = b"PK\x03\x04"
OLD_OR_LOCKED_EXCEL = b"\xd0\xcf\x11\xe0"
PARQUET = b"PAR1"


def read_table(
    content: bytes,
    headings: Iterable[str] = (),
    known_names: Iterable[str] = (),
    has_image: Callable[[str], bool] = lambda name: False,
) -> Table:
    """Read CSV, TSV, Excel, JSON, JSON Lines or Parquet, or raise a `TableError` that says why not.

    `headings` are those the caller hopes for: they show where the header is. `known_names` are
    words that the cells may hold, such as paths: they show which Windows encoding it is, and are
    not read for a file in Unicode. `has_image` knows images by names with no extension.
    """
    if len(content) > MAX_BYTES:
        raise TableError(f"The file is larger than {MAX_BYTES // 2**20} MB. Split it in parts.")
    known = set(map(heading_key, headings))
    if content.startswith(OLD_OR_LOCKED_EXCEL):
        raise TableError(
            "This is an old (.xls) or password-protected workbook. Save it as .xlsx or CSV."
        )
    if content.startswith(ZIP):
        grid, notes = read_workbook(content, known)
    elif content.startswith(PARQUET) and content.endswith(PARQUET):
        return read_parquet(content)
    else:
        text, notes = decode(content, known_names)
        if looks_like_json(text):
            return read_json(text, notes)
        grid = read_delimited(text, known)
    return table_from_grid(as_pairs(grid, has_image) or grid, known, notes, has_image)
