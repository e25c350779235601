"""The names in a zip as their author saw them. Many tools do not say how they encoded them."""

import struct
import zipfile
from collections.abc import Sequence

_UTF8 = 0x800
_UNICODE_PATH_FIELD = 0x7075
# macOS writes UTF-8 without the flag, and Windows the DOS code page of its language.
_ENCODINGS = ("utf-8", "cp850", "cp852", "cp866", "cp932", "gb18030", "cp950", "cp949")


def zip_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    import chardet  # slow to load

    names = [_declared_name(entry) for entry in entries]
    raw = {i: entries[i].filename.encode("cp437") for i, name in enumerate(names) if name is None}
    text = b"\n".join(raw.values()) + b"\n"
    found = chardet.detect(
        text, max_bytes=len(text), include_encodings=_ENCODINGS, no_match_encoding="cp850"
    )
    encoding = found["encoding"] or "cp850"
    return [name or raw.get(i, b"").decode(encoding, "replace") for i, name in enumerate(names)]


def _declared_name(entry: zipfile.ZipInfo) -> str | None:
    if entry.flag_bits & _UTF8 or entry.filename.isascii():
        return entry.filename
    extra = entry.extra
    while len(extra) >= 4:
        field, length = struct.unpack("<HH", extra[:4])
        if field == _UNICODE_PATH_FIELD:
            return extra[9 : 4 + length].decode(errors="replace")
        extra = extra[4 + length :]
    return None
