"""Bytes to text, for files that do not say how they are encoded."""

from annotator.tables.table import TableError

UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# What spreadsheets save. With fewer rivals, a short table is guessed right more often.
CODE_PAGES = (
    *(f"cp{number}" for number in (*range(1250, 1259), 850, 874, 932, 949, 950)),
    *("gb18030", "mac-roman"),
)
NOT_TEXT = (
    "The file is damaged or is not a table. Save it again, as CSV in UTF-8, TSV, Excel (.xlsx), "
    "JSON or JSON Lines."
)


def decode(content: bytes) -> tuple[str, list[str]]:
    """The file's text, and a note if its encoding was a guess."""
    import chardet  # slow to load

    found = chardet.detect(
        content.rstrip(b"\x1a"),  # DOS ends a file so
        max_bytes=len(content) + 1,
        include_encodings=UNICODE + CODE_PAGES,
        compat_names=False,
    )
    encoding = found["encoding"] or "utf-8"  # It names none for text with control characters.
    try:
        text = content.decode(encoding).rstrip("\0\x1a")
    except UnicodeDecodeError as error:
        raise TableError(NOT_TEXT) from error
    if "\0" in text:
        raise TableError(NOT_TEXT)
    note = (
        f"The file is not UTF-8, and was read as {encoding}. If names look wrong, save it as UTF-8."
    )
    return text, [] if encoding in UNICODE else [note]
