"""Excel workbooks: the sheet that holds the table, as a grid of cells."""

import io
import warnings
import zipfile
from collections.abc import Set
from typing import Any

from annotator.tables.header import SEARCHED_ROWS, known_count, looks_like_image
from annotator.tables.table import Grid, TableError, quoted

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_CELLS = 5_000_000


def read_workbook(content: bytes, known: Set[str]) -> tuple[Grid, list[str]]:
    sheets = {
        sheet.title: _grid(sheet)
        for sheet in _open(content).worksheets
        if sheet.sheet_state == "visible"
    }
    fits = {title: _fit(grid, known) for title, grid in sheets.items() if grid}
    if not fits:
        raise TableError("The workbook is empty.")
    best = [title for title, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1:
        raise TableError(f"Several sheets hold a table: {quoted(best)}. Save each by itself.")
    notes = [f"Only the sheet “{best[0]}” was read."] if len(fits) > 1 else []
    return sheets[best[0]], notes


def _open(content: bytes) -> Any:
    import openpyxl  # slow to load, and seldom needed

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
        if size <= MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
                return openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise TableError(
            "This is not an Excel workbook (.xlsx), or it is damaged. Save it as CSV or .xlsx; "
            "if it is a zip archive, unpack it first."
        ) from error
    raise TableError("The workbook is too large. Save it as CSV.")


def _grid(sheet: Any) -> Grid:
    if sheet.max_row * sheet.max_column > MAX_CELLS:
        raise TableError(f"The sheet “{sheet.title}” spans too many cells. Save it as CSV.")
    rows = [[_text(value) for value in row] for row in sheet.iter_rows(values_only=True)]
    for merged in sheet.merged_cells.ranges:
        # A class merged down several rows belongs to each of them.
        column = merged.min_col - 1
        for cells in rows[merged.min_row : merged.max_row]:
            cells[column] = rows[merged.min_row - 1][column]
    return [(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _fit(grid: Grid, known: Set[str]) -> tuple[bool, bool]:
    rows = [cells for _, cells in grid[:SEARCHED_ROWS]]
    names_images = any(looks_like_image(cell) for cells in rows for cell in cells)
    return names_images, any(known_count(cells, known) for cells in rows)
