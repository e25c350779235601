"""Excel workbooks: the sheet that holds the table, as a grid of cells."""

import io
import re
import warnings
import zipfile
from bisect import bisect_right
from collections.abc import Set
from typing import Any

from annotator.tables.header import SEARCHED_ROWS, known_count, looks_like_image
from annotator.tables.table import Grid, TableError, check_packing, quoted

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_CELLS = 5_000_000
TOO_MANY_CELLS = f"The workbook spans over {MAX_CELLS:,} cells. Save its table as CSV."
MERGED = re.compile(rb"""[<:]mergeCell ref=["']([A-Z]+[0-9]+:[A-Z]+[0-9]+)""")


def read_workbook(content: bytes, known: Set[str]) -> tuple[Grid, list[str]]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            sheets = _sheets(content)
    except TableError:
        raise
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise TableError(
            "This is not an Excel workbook (.xlsx), or it is damaged. Save it as CSV or .xlsx; "
            "if it is a zip archive, unpack it first."
        ) from error
    fits = {title: _fit(grid, known) for title, grid in sheets.items() if grid}
    if not fits:
        raise TableError("The workbook is empty.")
    best = [title for title, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1:
        raise TableError(f"Several sheets hold a table: {quoted(best)}. Save each by itself.")
    notes = [f"Only the sheet “{best[0]}” was read."] if len(fits) > 1 else []
    return sheets[best[0]], notes


def _sheets(content: bytes) -> dict[str, Grid]:
    import openpyxl  # slow to load, and seldom needed

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(entry.file_size for entry in archive.infolist())
        if size > MAX_UNPACKED_BYTES:
            raise TableError("The workbook is too large. Save it as CSV.")
        check_packing(len(content), size)
        if sum(archive.read(name).count(b"<c ") for name in archive.namelist()) > MAX_CELLS:
            raise TableError(TOO_MANY_CELLS)
    # Otherwise the library makes an object for every cell, even for each of a merged range.
    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    grids, room = {}, MAX_CELLS
    for sheet in (each for each in book.worksheets if each.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some programs state them wrongly.
        rows = {}
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if (room := room - max(len(values), 1)) < 0:
                raise TableError(TOO_MANY_CELLS)
            if any(value is not None for value in values):
                rows[number] = list(map(_text, values))
        _fill_merged(rows, sheet)
        grids[sheet.title] = [(number, cells) for number, cells in rows.items() if any(cells)]
    return grids


def _fill_merged(rows: dict[int, list[str]], sheet: Any) -> None:
    """A class merged down several rows belongs to each of them."""
    from openpyxl.utils import range_boundaries

    with sheet._get_source() as source:  # A read-only sheet does not offer its merged ranges.
        ranges = MERGED.findall(source.read())
    numbers, room = sorted(rows), MAX_CELLS
    width = max(map(len, rows.values()), default=0)
    if width * len(rows) > MAX_CELLS:
        raise TableError(TOO_MANY_CELLS)
    for cells in rows.values():
        cells += [""] * (width - len(cells))
    for merged in ranges:
        column, top, _, bottom = range_boundaries(merged.decode())
        if top in rows and column <= width:
            below = numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]
            if (room := room - len(below)) < 0:
                raise TableError(TOO_MANY_CELLS)
            for number in below:
                rows[number][column - 1] = rows[top][column - 1]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _fit(grid: Grid, known: Set[str]) -> tuple[bool, bool]:
    rows = [cells for _, cells in grid[:SEARCHED_ROWS]]
    names_images = any(looks_like_image(cell) for cells in rows for cell in cells)
    return names_images, any(known_count(cells, known) for cells in rows)
