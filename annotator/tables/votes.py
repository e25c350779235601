"""Real people's votes, for a simulated annotator that errs as they do."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from annotator.tables.header import looks_like_image
from annotator.tables.paths import PATH_HEADINGS, path_parts
from annotator.tables.reading import read_table
from annotator.tables.table import Row, Table, TableError, fold, quoted


def read_votes(file: Path, paths: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """[N, K] counts, from a table with a column of files and one for each class.

    A row belongs to the image whose path ends as the row's does, or the other way round, so that
    `train/cat/1.png` finds `cat/1.png`. An image without a row gets zeros.
    """
    try:
        table = read_table(file.read_bytes(), [*PATH_HEADINGS, *classes], chain(paths, classes))
        return _votes(table, paths, classes)
    except (OSError, TableError) as error:
        raise TableError(f"Cannot read {file} as a table of votes. {error}") from error


def _votes(table: Table, paths: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    if not table.rows:
        raise TableError("It has no rows under its header.")
    files = max(table.headings, key=lambda heading: looks_like_image(table.rows[0][heading]))
    columns = _class_columns(table, files, classes)
    by_name = defaultdict(list)
    for row in table.rows:
        if not (parts := path_parts(row[files])):
            raise row.error("an image's path is missing.")
        by_name[parts[-1]].append((parts, [_count(row, heading) for heading in columns.values()]))

    votes = np.zeros((len(paths), len(classes)))
    for image, own in enumerate(map(path_parts, paths)):
        fits = [(p, counts) for p, counts in by_name[own[-1]] if p[-len(own) :] == own[-len(p) :]]
        if fits:
            # One table may cover the test images too, under the same names.
            votes[image, list(columns)] = max(fits, key=lambda fit: "test" not in fit[0])[1]
    if not votes.any():
        raise TableError("No row gives votes for a training image.")
    return votes


def _class_columns(table: Table, files: str, classes: Sequence[str]) -> dict[int, str]:
    """Each class's heading, by its position. Columns of text are notes, and are passed over."""
    positions = {fold(name): position for position, name in enumerate(classes)}
    columns: dict[int, str] = {}
    unknown = []
    for heading in (each for each in table.headings if each != files):
        name = heading.rstrip("*")  # As a repeated heading is marked.
        position = classes.index(name) if name in classes else positions.get(fold(name))
        if position is None:
            unknown += [heading] if table.rows[0][heading][:1].isdigit() else []
        elif columns.setdefault(position, heading) != heading:
            raise TableError(f"Two columns are headed “{name}”. Rename or remove one.")
    if unknown:
        raise TableError(f"It has votes for classes with no folder: {quoted(unknown)}.")
    return columns


def _count(row: Row, heading: str) -> float:
    try:
        count = float(row[heading] or 0)
    except ValueError:
        count = math.nan
    if not 0 <= count < math.inf:
        raise row.error(f"“{row[heading][:40]}” under “{heading}” is not a number of votes.")
    return count
