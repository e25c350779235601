"""The pair lists of verification sets, in which a row's shape says same or different."""

import re
from collections.abc import Callable, Iterator

from annotator.tables.table import Grid, tidy

HEADER = (0, ["image1", "image2", "same"])
COUNT = re.compile(r"[0-9]{1,9}")
NUMBERED_FILE = re.compile(r"(.+)_[0-9]{4}\.\w+")

Rows = Iterator[tuple[int, list[str]]]


def as_pairs(grid: Grid, has_image: Callable[[str], bool]) -> Grid | None:
    """The list as an ordinary table of pairs, or None if it is no such list."""
    pairs = _by_name_and_number(_filled(grid), has_image) or _on_two_lines(_filled(grid))
    return [HEADER, *pairs] if pairs else None


def _filled(grid: Grid) -> Rows:
    rows = ((number, [text for text in map(tidy, cells) if text]) for number, cells in grid)
    return (row for row in rows if row[1])


def _by_name_and_number(rows: Rows, has_image: Callable[[str], bool]) -> Grid | None:
    """LFW's: `name 1 2` for one person, and `name 1 other 2` for two, under any first line."""
    pairs = []
    for place, (number, cells) in enumerate(rows):
        match cells:
            case [name, one, other] if COUNT.fullmatch(one) and COUNT.fullmatch(other):
                pairs.append((number, [_photo(name, one), _photo(name, other), "1"]))
            case [name, one, second, other] if COUNT.fullmatch(one) and COUNT.fullmatch(other):
                same = str(int(name == second))
                pairs.append((number, [_photo(name, one), _photo(second, other), same]))
            case _ if place:
                return None
    # A name and two numbers could be many things, so the project must have such a photo.
    return pairs if any(has_image(cells[0]) for _, cells in pairs[:50]) else None


def _photo(name: str, number: str) -> str:
    return f"{name}_{int(number):04}"


def _on_two_lines(rows: Rows) -> Grid | None:
    """CALFW's and CPLFW's: a line for each photo, with 0 for two people and else a fold."""
    pairs = []
    for number, cells in rows:
        below = next(rows, (0, []))[1]
        if len(cells) != 2 or len(below) != 2:
            return None
        (one, fold), (other, again) = cells, below
        first, second = NUMBERED_FILE.fullmatch(one), NUMBERED_FILE.fullmatch(other)
        if not (first and second and fold == again and (first[1] == second[1]) == (fold != "0")):
            return None
        pairs.append((number, [one, other, str(int(fold != "0"))]))
    return pairs if any(cells[2] == "0" for _, cells in pairs) else None
