"""Bytes to text, for files that do not say how they are encoded."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Sequence

from annotator.tables.table import TableError

WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32")
WESTERN = "cp1252"
# What spreadsheets save.
CODE_PAGES = (
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp932", "gb18030", "cp949", "cp950", "cp874", "mac-roman", "cp850"),
)
SAMPLE_BYTES = 200_000
NOT_TEXT = (
    "The file is damaged or is not a table. Save it again, as CSV in UTF-8, TSV, Excel (.xlsx), "
    "JSON or JSON Lines."
)


def decode(content: bytes, known_names: Iterable[str]) -> tuple[str, list[str]]:
    """The file's text, and a note if its encoding was a guess."""
    body = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\0\x1a")  # DOS ends a file so
    try:
        if b"\0" not in body:
            return (body.decode(), []) if _is_utf8(body) else _decode_lines(body, known_names)
        text = content.decode(_guess(content, WIDE) or "utf-8").rstrip("\0\x1a")
    except UnicodeDecodeError as error:
        raise TableError(NOT_TEXT) from error
    if "\0" in text:
        raise TableError(NOT_TEXT)
    return text, []


def _decode_lines(body: bytes, known_names: Iterable[str]) -> tuple[str, list[str]]:
    lines = body.splitlines(keepends=True)
    foreign = [line for line in lines if not line.isascii()]
    pages = _spelling_most(known_names, b"".join(foreign)[:SAMPLE_BYTES])
    # Repeats and ASCII cells mislead the guess. No code page has these bytes inside a letter.
    words = re.split(rb"[\0-/:-?]+", b"".join(line for line in foreign if not _is_utf8(line)))
    sample = b" ".join(word for word in dict.fromkeys(words) if not word.isascii())[:SAMPLE_BYTES]
    # An English word keeps one or two accents from passing for another script.
    guess = _guess(b"the %b " % sample, pages) or pages[0]
    alike = [p for p in pages if sample.decode(p, "replace") == sample.decode(guess, "replace")]
    page = alike[0] if alike else guess
    # Rows added to a UTF-8 file by a Western Windows program leave the two encodings mixed.
    text = "".join(
        line.decode("utf-8" if page == WESTERN and _is_utf8(line) else page) for line in lines
    )
    note = f"The file is not UTF-8, and was read as {page}. If names look wrong, save it as UTF-8."
    return text, [] if alike == pages else [note]


def _spelling_most(known_names: Iterable[str], sample: bytes) -> list[str]:
    """The code pages that spell the most of a project's names: all of them, if none spells any."""
    known = {run for name in known_names for run in _foreign_runs(name)}
    spelt = {p: len(known & _foreign_runs(sample.decode(p, "replace"))) for p in CODE_PAGES}
    return [page for page in CODE_PAGES if spelt[page] == max(spelt.values())]


def _foreign_runs(text: str) -> set[str]:
    return set(re.findall(r"[^\0-\x7f]+", unicodedata.normalize("NFC", text).casefold()))


def _is_utf8(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return True


def _guess(sample: bytes, encodings: Sequence[str]) -> str | None:
    import chardet  # slow to load

    ranking = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=encodings,
        no_match_encoding=None,
        compat_names=False,
    )
    # The Western page is by far the commonest, so a rival must be twice as likely.
    best = max(ranking, key=lambda r: r["confidence"] * (2 if r["encoding"] == WESTERN else 1))
    found = best["encoding"]
    return "cp950" if found == "big5hkscs" else found  # Its one name for every form of Big5.
