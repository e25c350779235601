"""The names in a zip as their author saw them. Many tools do not say how they encoded them."""

import struct
import zipfile
from collections.abc import Sequence
from itertools import pairwise

import charset_normalizer

_UTF8 = 0x800
_UNICODE_PATH_FIELD = 0x7075
# Windows writes names in the DOS code page of its language.
_OTHER_SCRIPTS = ["cp866", "cp932", "gbk", "big5", "cp949"]


def zip_names(entries: Sequence[zipfile.ZipInfo]) -> list[str]:
    names = [_declared_name(entry) for entry in entries]
    legacy = {i: entries[i].filename.encode("cp437") for i, n in enumerate(names) if n is None}
    encoding = _guess_encoding(list(legacy.values()))
    return [
        legacy[index].decode(encoding) if name is None else name for index, name in enumerate(names)
    ]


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


def _guess_encoding(names: list[bytes]) -> str:
    """Western European unless the bytes above ASCII come in runs, as whole words of them do."""
    text = b"\n".join(names)
    high = [index for index, byte in enumerate(text[:20_000]) if byte > 127]
    in_runs = sum(after - before == 1 for before, after in pairwise(high))
    if in_runs * 3 <= len(high):
        return "cp850"
    best = charset_normalizer.from_bytes(text, cp_isolation=_OTHER_SCRIPTS, threshold=1).best()
    return best.encoding if best else "cp850"
