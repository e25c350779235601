"""CSV and its relatives: text to a grid of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Set
from itertools import islice

from annotator.tables.header import SEARCHED_ROWS, known_count
from annotator.tables.spaced import is_spaced, read_spaced
from annotator.tables.table import Grid, TableError

SEPARATORS = "\t;,|"
EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?(?=\r|\n)', re.IGNORECASE)


def read_delimited(text: str, known: Set[str]) -> Grid:
    if stated := EXCEL_SEPARATOR_LINE.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        fits = {separator: _fit(text, separator, known) for separator in SEPARATORS}
        separator = max(fits, key=fits.__getitem__)
        if is_spaced(text, has_separator=any(count > 1 for _, count, _ in fits.values())):
            return read_spaced(text)
    return list(_records(text, separator))


def _fit(text: str, separator: str, known: Set[str]) -> tuple[int, int, int]:
    """How well a separator explains the file: headings found, then rows of equal width."""
    lines = islice(io.StringIO(text[:100_000], newline=""), 4 * SEARCHED_ROWS)
    rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    return max((known_count(cells, known) for cells in rows), default=0), count, width


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    number = start = 0
    try:
        for cells in reader:
            if reader.line_num - start > 1:
                # A stray quote swallows the rows after it, and only the strict reader objects.
                spanned = lines[start : reader.line_num]
                list(csv.reader(spanned, delimiter=separator, skipinitialspace=True, strict=True))
            number, start = number + 1, reader.line_num
            yield number, cells
    except csv.Error as error:
        cause = "a quotation mark is opened and not closed, or a cell is far too long."
        raise TableError(f"Row {number + 1}: {cause}") from error
