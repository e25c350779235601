"""CSV in which no cell can run as a spreadsheet formula, and which `read_table` reads back."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

FORMULA = re.compile(r"'*\s*[=+\-@]")
PLAIN_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def safe_path(path: str) -> str:
    """A leading `./` stops a formula, and the path still leads to the same file."""
    return f"./{path}" if FORMULA.match(path) or path[:1].isspace() else path


def safe_text(text: str) -> str:
    """A leading apostrophe stops a formula. Reading a `Row` takes it off again."""
    return f"'{text}" if FORMULA.match(text) and not PLAIN_NUMBER.fullmatch(text) else text


def csv_lines(
    headings: Sequence[str], rows: Iterable[Sequence[object]], paths: Collection[str] = ()
) -> Iterator[str]:
    """One line at a time. `paths` are the headings of the columns that hold relative paths."""
    guards = [safe_path if heading in paths else safe_text for heading in headings]
    guarded: Iterator[Sequence[object]] = (
        [
            guard(cell) if isinstance(cell, str) else cell
            for guard, cell in zip(guards, row, strict=True)
        ]
        for row in rows
    )
    line = io.StringIO()
    writer = csv.writer(line)  # ending lines with \r\n makes it quote a cell with either one
    header: Sequence[object] = [safe_text(heading) for heading in headings]
    for cells in chain([header], guarded):
        line.seek(0)
        line.truncate()
        writer.writerow(cells)
        yield line.getvalue().removesuffix("\r\n") + "\n"


def write_csv(
    file: Path,
    headings: Sequence[str],
    rows: Iterable[Sequence[object]],
    paths: Collection[str] = (),
) -> int:
    """Write a UTF-8 file, and return the number of rows under the header."""
    count = -1
    with file.open("w", encoding="utf-8", newline="") as stream:
        for line in csv_lines(headings, rows, paths):
            stream.write(line)
            count += 1
    return count
