"""Bytes to text, for files that do not say how they are encoded."""

import codecs
import re
import unicodedata
from collections.abc import Iterable

from annotator.tables.table import TableError

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
WESTERN = "cp1252"
CODE_PAGES = (
    *(WESTERN, "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp1258"),
    *("cp932", "gb18030", "cp949", "cp950", "cp874", "mac_roman", "cp850"),
)
FOREIGN_RUN = re.compile(r"[^\x00-\x7f]+")
SAMPLE_BYTES = 200_000


def decode(content: bytes, known_names: Iterable[str]) -> tuple[str, list[str]]:
    """The file's text, and a note if its encoding was a guess.

    Code pages cannot be told apart by their bytes, so the one that spells the most
    `known_names` (a project's paths and classes) wins.
    """
    wide = _wide_encoding(content)
    if wide:
        try:
            return content.decode(wide), []
        except UnicodeDecodeError as error:
            raise TableError("The file is cut short or damaged. Save it again.") from error
    content = content.removeprefix(codecs.BOM_UTF8).rstrip(b"\x00\x1a")
    if b"\x00" in content:
        line = content.count(b"\n", 0, content.index(b"\x00")) + 1
        raise TableError(
            f"Line {line} holds a zero byte, so the file is damaged or is not a table. "
            "Use CSV, TSV, Excel (.xlsx), JSON or JSON Lines."
        )
    try:
        return content.decode("utf-8"), []
    except UnicodeDecodeError:
        return _decode_code_page(content, known_names)


def _wide_encoding(content: bytes) -> str | None:
    for mark, encoding in MARKS:
        if content.startswith(mark):
            return encoding
    start = content[:400]
    even, odd = start[0::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 4 > 5 * min(even, odd):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _decode_code_page(content: bytes, known_names: Iterable[str]) -> tuple[str, list[str]]:
    known = {run for name in known_names for run in _foreign_runs(name)}
    lines = content.splitlines(keepends=True)
    sample = b"".join(line for line in lines if not line.isascii())[:SAMPLE_BYTES]
    matches = {
        page: len(known & _foreign_runs(sample.decode(page, "replace"))) for page in CODE_PAGES
    }
    page = max(matches, key=lambda page: matches[page])
    notes = []
    if not matches[page]:
        page = _guess_code_page(sample)
        notes = [f"The file is not UTF-8, and was read as {page}. Check that names look right."]
    return "".join(_decode_line(line, page, n) for n, line in enumerate(lines, 1)), notes


def _foreign_runs(text: str) -> set[str]:
    return set(FOREIGN_RUN.findall(unicodedata.normalize("NFC", text).casefold()))


def _guess_code_page(sample: bytes) -> str:
    # Western words have an accent here and there; other scripts come in long runs.
    if not re.search(rb"[\x80-\xff]{3}|[\x81\x8d\x8f\x90\x9d]", sample):
        return WESTERN
    from charset_normalizer import from_bytes  # slow to load, and seldom needed

    guess = from_bytes(sample, cp_isolation=list(CODE_PAGES)).best()
    return guess.encoding if guess else WESTERN


def _decode_line(line: bytes, page: str, number: int) -> str:
    # Rows added to a UTF-8 file by a Western Windows program leave the two encodings mixed.
    for encoding in ("utf-8", page) if page == WESTERN else (page,):
        try:
            return line.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise TableError(f"Row {number}: its text is in an unknown encoding. Save the file as UTF-8.")
