"""Bytes to text, for files that do not say how they are encoded."""

import codecs
import re
import unicodedata
from collections.abc import Iterable

from annotator.tables.table import TableError

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets save, the commonest first.
CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "gb18030", "cp949", "cp950", "cp874"),
)
# Western text passes for these, so they need a known name.
RARE_PAGES = ("cp1257", "cp1258", "mac-roman", "cp850")
SAMPLE_BYTES = 200_000
NOT_TEXT = (
    "The file is damaged or is not a table. Save it again, as CSV in UTF-8, TSV, Excel (.xlsx), "
    "JSON or JSON Lines."
)


def _as_western(error: UnicodeError) -> tuple[str, int]:
    """Rows that a Western Windows program adds to a UTF-8 file leave the two encodings mixed."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252"), error.end


codecs.register_error("cp1252", _as_western)


def decode(content: bytes, known_names: Iterable[str]) -> tuple[str, list[str]]:
    """The file's text, and a note if its encoding was a guess."""
    import chardet  # slow to load

    pages = _spelling_most(known_names, content[:SAMPLE_BYTES])
    found = chardet.detect(
        content.rstrip(b"\x1a"),  # DOS ends a file so
        max_bytes=len(content) + 1,
        include_encodings=(*UNICODE, *pages),
        no_match_encoding=pages[0],
        compat_names=False,
    )["encoding"]
    encoding = {None: "utf-8", "big5hkscs": "cp950"}.get(found) or str(found)
    try:
        text = content.decode(*(("utf-8-sig", encoding) if encoding == "cp1252" else (encoding,)))
    except UnicodeDecodeError as error:
        raise TableError(NOT_TEXT) from error
    if "\0" in (text := text.rstrip("\0\x1a")):
        raise TableError(NOT_TEXT)
    note = f"The file is not UTF-8, and was read as {encoding}. If names look wrong, use UTF-8."
    return text, [] if encoding in UNICODE else [note]


def _spelling_most(known_names: Iterable[str], sample: bytes) -> list[str]:
    """The code pages that spell the most of a project's names, or else all the usual ones."""
    known, pages = _foreign_runs(" ".join(known_names)), CODE_PAGES + RARE_PAGES
    spelt = {p: len(known & _foreign_runs(sample.decode(p, "replace"))) for p in pages}
    most = max(spelt.values())
    return [page for page in pages if spelt[page] == most] if most else list(CODE_PAGES)


def _foreign_runs(text: str) -> set[str]:
    return set(re.findall(r"[^\0-\x7f]+", unicodedata.normalize("NFC", text).casefold()))
