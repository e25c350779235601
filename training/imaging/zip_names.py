"""The names in a zip as their author saw them. Many tools do not say how they encoded them."""

import re
import struct
import zipfile
from collections.abc import Sequence
from contextlib import suppress

_UTF8 = 0x800
_UNICODE_PATH_FIELD = 0x7075
# Windows writes names in the DOS code page of its language.
_CODE_PAGES = ("cp850", "cp852", "cp866", "cp932", "gb18030", "cp950", "cp949")


def zip_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    names = [_declared_name(entry) for entry in entries]
    raw = {i: entries[i].filename.encode("cp437") for i, name in enumerate(names) if name is None}
    page = _guess_code_page(list(raw.values())) if raw else "cp850"
    return [raw[i].decode(page) if name is None else name for i, name in enumerate(names)]


def _guess_code_page(names: list[bytes]) -> str:
    import chardet  # slow to load

    # Repeats and ASCII words mislead the guess. No code page has these bytes inside a letter.
    words = dict.fromkeys(re.split(rb"[\0-/:-?]+", b"/".join(names)))
    # An English word keeps one or two accents from passing for another script.
    sample = b"the %b " % b" ".join(word for word in words if not word.isascii())
    page = chardet.detect(
        sample, include_encodings=_CODE_PAGES, no_match_encoding=None, compat_names=False
    )["encoding"]
    page = "cp950" if page == "big5hkscs" else page  # Its one name for every form of Big5.
    # A wrong guess must not drop a byte or give two files one name, and cp850 never does.
    with suppress(UnicodeDecodeError):
        if page and len({name.decode(page) for name in names}) == len(set(names)):
            return page
    return "cp850"


def _declared_name(entry: zipfile.ZipInfo) -> str | None:
    if entry.flag_bits & _UTF8 or entry.filename.isascii():
        return entry.filename
    extra = entry.extra
    while len(extra) >= 4:
        field, length = struct.unpack("<HH", extra[:4])
        if field == _UNICODE_PATH_FIELD:
            return extra[9 : 4 + length].decode(errors="replace")
        extra = extra[4 + length :]
    try:
        return entry.filename.encode("cp437").decode()  # macOS writes UTF-8 without the flag.
    except UnicodeError:
        return None
