"""A table once it is read: headings, numbered rows, and errors that name the row."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field

INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u202a\u202c\u00ad"))
ESCAPED_FORMULA = re.compile(r"'+\s*[=+\-@]")
MAX_PACKING = 100
ALWAYS_READ_BYTES = 4 * 2**20

# Rows as a file holds them, each with the number that a spreadsheet shows beside it.
Grid = list[tuple[int, list[str]]]


class TableError(ValueError):
    """A file that cannot be read as it stands. The message is for the person who made it."""


def check_packing(size: int, unpacked: int) -> None:
    """Real tables shrink to a twentieth at best. A small file must not take long to read."""
    if unpacked > max(ALWAYS_READ_BYTES, MAX_PACKING * size):
        raise TableError(
            f"The file unpacks to over {MAX_PACKING} times its size, as if it were mostly empty or "
            "repeated cells. Delete those, or save it as CSV."
        )


def tidy(text: str) -> str:
    """The text without the padding and invisible marks that copying and pasting leave."""
    if text.isascii():
        return text.strip()
    return unicodedata.normalize("NFC", text.translate(INVISIBLE).replace("\xa0", " ")).strip()


def fold(text: str) -> str:
    """A key under which spellings that differ only in letter case or spacing are equal."""
    plain = unicodedata.normalize("NFKC", tidy(text))  # full-width letters become ordinary ones
    return " ".join(plain.replace("\u2019", "'").casefold().split())


def heading_key(heading: str) -> str:
    """`Image 1`, `image_1` and `IMAGE-1` are one heading."""
    return "".join(filter(str.isalnum, fold(heading)))


@dataclass(frozen=True, slots=True)
class Row:
    place: str  # "Row 7", "Line 7" or "Task 305"
    cells: dict[str, str]  # by heading, exactly as written

    def __getitem__(self, heading: str | None) -> str:
        """The cell's tidied text, which is empty where the column is absent."""
        text = tidy(self.cells.get(heading, "")) if heading is not None else ""
        return text[1:] if ESCAPED_FORMULA.match(text) else text

    def error(self, cause: str) -> TableError:
        return TableError(f"{self.place}: {cause}")


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[Row]
    notes: list[str] = field(default_factory=list)  # guesses made, to show to the user

    def find_all(self, names: Iterable[str]) -> list[str]:
        """The headings that are among `names`, in the order of `names`."""
        keys = dict.fromkeys(map(heading_key, names))
        return [heading for key in keys for heading in self.headings if heading_key(heading) == key]

    def find(self, names: Iterable[str]) -> str | None:
        """The heading that comes earliest in `names`, if any does."""
        found = self.find_all(names)
        if len(found) > 1 and heading_key(found[0]) == heading_key(found[1]):
            raise TableError(f"Two columns are headed “{found[0]}”. Rename or remove one.")
        return found[0] if found else None

    def require(self, names: Iterable[str]) -> str:
        names = list(names)
        heading = self.find(names)
        if heading is None:
            raise TableError(
                f"No column is headed “{names[0]}”. The headings are {quoted(self.headings)}."
            )
        return heading


def quoted(words: Iterable[str], limit: int = 12) -> str:
    """Words for a message: “a”, “b” and 3 more."""
    words = list(words)
    shown = ", ".join(f"“{word[:120]}”" for word in words[:limit])
    return shown if len(words) <= limit else f"{shown} and {len(words) - limit} more"
