"""Finds the header in a grid of cells, under any title, and builds the table beneath it."""

import re
from collections import Counter
from collections.abc import Callable, Set

from annotator.tables.table import Grid, Row, Table, TableError, heading_key, tidy

SEARCHED_ROWS = 50
MAX_COLUMNS = 5000
EXTENSIONS = "jpe?g|jfif|png|webp|gif|bmp|tiff?|avif|hei[cf]|p[bgp]m"
IMAGE_NAME = re.compile(rf"\.({EXTENSIONS})([?&#]|$)", re.I)


def looks_like_image(cell: str) -> bool:
    return IMAGE_NAME.search(tidy(cell)) is not None


def known_count(cells: list[str], known: Set[str]) -> int:
    """How many expected headings a row holds. A row that names an image is data, so none."""
    if any(map(looks_like_image, cells)):
        return 0
    return len(known & set(map(heading_key, cells)))


def table_from_grid(
    grid: Grid, known: Set[str], notes: list[str], has_image: Callable[[str], bool]
) -> Table:
    grid = [(number, cells) for number, cells in grid if _holds_data(cells)]
    if not grid:
        raise TableError("The file is empty.")
    top = _top_row(grid, known)
    first = grid[top][1]
    if len(_filled(first)) > MAX_COLUMNS:
        raise TableError(f"The table has over {MAX_COLUMNS:,} columns. Keep only those needed.")
    # Above files' whole names, "0" or "a" is a heading, even if an image is called so.
    files_below = any(
        looks_like_image(cell) for _, cells in grid[top + 1 : top + 2] for cell in cells
    )
    bare_name = not (files_below or known_count(first, known)) and has_image(first[0])
    if bare_name or any(map(looks_like_image, first)):
        header, body = [""] * len(first), grid[top:]
    else:
        header, body = first, grid[top + 1 :]
    headings = _unique_headings(header)
    named = _filled(header)  # Files joined end to end repeat their header.
    rows = [_row(number, cells, headings) for number, cells in body if _filled(cells) != named]
    empty = {heading for heading, cell in zip(headings, header, strict=True) if not tidy(cell)}
    for row in rows:
        empty -= {heading for heading in empty.intersection(row.cells) if row[heading]}
    return Table([heading for heading in headings if heading not in empty], rows, notes)


def _filled(cells: list[str]) -> list[str]:
    return [text for text in map(tidy, cells) if text]


def _holds_data(cells: list[str]) -> bool:
    filled = _filled(cells)
    is_comment = len(filled) == 1 and filled[0][0] == "#" and not looks_like_image(filled[0])
    return bool(filled) and not is_comment


def _top_row(grid: Grid, known: Set[str]) -> int:
    """The header's position, or that of the first data where there is no header."""
    rows = [cells for _, cells in grid[:SEARCHED_ROWS]]
    data = next((i for i, cells in enumerate(rows) if any(map(looks_like_image, cells))), None)
    above = rows[:data]
    counts = [known_count(cells, known) for cells in above]
    if max(counts, default=0) >= 2:
        return counts.index(max(counts))
    widths = [len(_filled(cells)) for cells in rows]
    if data is not None:
        # A row of units may follow the header, with nothing above the images.
        has_units = data > 1 and counts[-2] and not counts[-1] and not tidy(rows[data - 1][0])
        if has_units and widths[data - 2] >= widths[data]:
            return data - 2
        # A header is about as wide as its data; a title is not.
        return (
            data - 1 if data and (counts[-1] or widths[data - 1] >= min(2, widths[data])) else data
        )
    usual = Counter(widths).most_common(1)[0][0]
    return next(i for i, width in enumerate(widths) if width >= usual)


def _unique_headings(header: list[str]) -> list[str]:
    headings: dict[str, None] = {}
    seen = Counter[str]()
    for position, cell in enumerate(header, 1):
        name = tidy(cell) or f"column {position}"
        # Still the same key, so `Table.find` reports the clash if it matters.
        while (heading := name + "*" * seen[name]) in headings:
            seen[name] += 1
        headings[heading] = None
    return list(headings)


def _row(number: int, cells: list[str], headings: list[str]) -> Row:
    row = Row(f"Row {number}", dict(zip(headings, cells, strict=False)))
    if _filled(cells[len(headings) :]):
        raise row.error(
            f"it has {len(cells)} cells, and the header has {len(headings)}. "
            "Name every column, and put quotation marks around a value that holds the separator."
        )
    return row
