"""Lists with spaces between their columns, as many research data sets have."""

import io
import re

from annotator.tables.header import EXTENSIONS, SEARCHED_ROWS
from annotator.tables.table import Grid

FILE_END = re.compile(rf"(\.(?:{EXTENSIONS}))(?: +|$)", re.IGNORECASE)
FILE_THEN_MORE = re.compile(rf"[^\t;,|]*?\.(?:{EXTENSIONS}) +[^\s;,|]", re.IGNORECASE)
FILE_THEN_SEPARATOR = re.compile(rf'\.(?:{EXTENSIONS})"? *[\t;,|]', re.IGNORECASE)
SEPARATOR = re.compile(r"[\t;,|]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def is_spaced(text: str, has_separator: bool) -> bool:
    """Whether spaces part the columns, and are not just in the names."""
    lines = [line for _, line in _lines(text[:100_000])[: 4 * SEARCHED_ROWS]]
    unparted = (line for line in lines if not FILE_THEN_SEPARATOR.search(line))
    if 2 * sum(bool(FILE_THEN_MORE.match(line)) for line in unparted) > len(lines):
        return True
    bare = (
        not has_separator
        and not SEPARATOR.search(lines[-1] if lines else "")
        and not any(FILE_END.search(line) for line in lines)
    )
    return bare and len(lines) > 1 and all(" " in line for line in lines[1:])


def read_spaced(text: str) -> Grid:
    lines = _lines(text)
    if files := [line for _, line in lines if FILE_END.search(line)]:
        numbered = all(line.partition(" ")[0] in ("0", "1", "-1") for line in files)
        return [(number, _around_files(line, numbered)) for number, line in lines]
    rows = [(number, line.split()) for number, line in lines]
    if len({len(cells) for _, cells in rows}) == 1 or all(
        NUMBER.fullmatch(cells[-1]) for _, cells in rows[1:]
    ):
        return rows
    return [(number, line.split(maxsplit=1)) for number, line in lines]


def _lines(text: str) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, io.StringIO(text, newline=None)), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("# ")]


def _around_files(line: str, verdict_first: bool) -> list[str]:
    """A path runs to its extension, so it may hold spaces. So may a class's name after it."""
    *pieces, rest = FILE_END.split(line)
    if not pieces:
        return line.split()
    files = [stem + end for stem, end in zip(pieces[::2], pieces[1::2], strict=True)]
    if verdict_first and not rest:
        return [*files[0].split(maxsplit=1), *files[1:]]
    return files + (rest.split() if all(map(NUMBER.fullmatch, rest.split())) else [rest])
