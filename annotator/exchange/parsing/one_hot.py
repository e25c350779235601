"""Tables with a column for each class, and a mark in the image's own."""

import re
from collections import Counter
from collections.abc import Sequence

from annotator.exchange.parsing.words import NO_ANSWER, VERDICTS, word_in
from annotator.tables import Row, Table, TableError, fold
from annotator.tables.table import quoted

MARKS = VERDICTS | dict.fromkeys(NO_ANSWER, False) | {"x": True}
NO_CLASS = ("unlabeled", "unlabelled")  # Roboflow's column for images that have none
UNHEADED = re.compile(r"column \d+")
SAMPLE_ROWS = 2000
MOSTLY = 0.8


def columns_of_marks(table: Table, headings: Sequence[str]) -> list[str]:
    """A slip or a row of totals must not make a one-hot table pass for one with classes 1 and 0."""
    shares = {heading: _share_of_marks(table, heading) for heading in headings}
    nearly = [heading for heading in headings if shares[heading] >= MOSTLY]
    return nearly if is_one_hot(table, nearly) else [h for h in nearly if shares[h] == 1]


def _share_of_marks(table: Table, heading: str) -> float:
    cells = Counter(row[heading] for row in table.rows[:SAMPLE_ROWS])
    marks = [cell for cell in cells if word_in(cell) in MARKS]
    return (
        sum(cells[cell] for cell in marks) / cells.total()
        if set(map(word_in, marks)) - NO_ANSWER
        else 0
    )


def is_one_hot(table: Table, headings: Sequence[str], unmarked_count: bool = False) -> bool:
    counts = Counter(len(_marked(row, headings)) for row in table.rows[:SAMPLE_ROWS])
    judged = counts.total() - (0 if unmarked_count else counts[0])
    return len(headings) > 1 and counts[1] >= max(1, MOSTLY * judged)


def several_classes(table: Table, headings: Sequence[str]) -> TableError:
    """For columns of marks that are not one-hot."""
    for row in table.rows:
        if len(marked := _marked(row, headings)) > 1:
            return row.error(
                f"it marks several classes, {quoted(marked, 3)}, as many rows do, and an image "
                "has only one. Put that one in a column headed “class”."
            )
    return TableError(f"No row marks any of the classes {quoted(headings)}.")


def marked_classes(row: Row, headings: Sequence[str]) -> list[str]:
    """Where the columns have no headings, the classes are their places, from 0."""
    for heading in headings:
        if word_in(row[heading]) not in MARKS:
            raise row.error(f"“{row[heading][:40]}” under “{heading}” is neither 1 nor 0.")
    return [
        str(headings.index(heading)) if UNHEADED.fullmatch(heading) else heading.rstrip("*")
        for heading in _marked(row, headings)
        if fold(heading) not in NO_CLASS
    ]


def _marked(row: Row, headings: Sequence[str]) -> list[str]:
    return [heading for heading in headings if MARKS.get(word_in(row[heading]))]
