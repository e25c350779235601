"""Damage, as disks, downloads and editors do it."""

import io
import zipfile
from random import Random

PIECES = (
    *(b"\0", b"\xff\xff\xff\x7f", b"\xff" * 4, b"\n", b"\r", b" ", b'"', b",", b"\t", b"-", b"/"),
    *(b"../", b"[", b"{", b"]", b"null", b"1e999", b"nan", b"9" * 5000, b"0", b"1", b".jpg"),
    *("²".encode(), "é".encode(), b"\\ud800", b"\\u0000", b"#", b"|"),
)


def spoil(rng: Random, content: bytes) -> bytes:
    data = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, piece = rng.randrange(len(data) + 1), rng.choice(PIECES)
        match rng.randrange(9):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + rng.randint(1, 12)]
            case 2 | 3:
                data[at:at] = piece
            case 4 | 5:
                data[at : at + len(piece)] = piece
            case _:
                data[at : at + 1] = rng.randbytes(1)
    return bytes(data)


def zipped(files: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return packed.getvalue()


def spoil_inside(rng: Random, archive: bytes, part: str) -> bytes:
    """One of a zip's files that has `part` in its name, with the zip itself left sound."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        files = {name: opened.read(name) for name in opened.namelist()}
    chosen = rng.choice([name for name in files if part in name])
    return zipped(files | {chosen: spoil(rng, files[chosen])})
