"""Archives: each kind gives what was packed, and a spoilt one a message at worst."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from random import Random

from benchmarks.fuzzing.spoiling import spoil, zipped
from training.imaging import UnreadableImage, UnreadableSource, open_source
from training.imaging.files import leads_outside

NAMES = ("a", "sea lion", "Süß", "猫", "x" * 90, "50%", "a.b")
METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
PACKERS: tuple[Callable[[bytes], bytes], ...] = (
    bytes,
    partial(gzip.compress, mtime=0),
    bz2.compress,
    partial(lzma.compress, preset=0),
)


def _files(rng: Random) -> dict[str, bytes]:
    folders = (rng.choices(NAMES, k=rng.randrange(3)) for _ in range(rng.randint(1, 4)))
    return {
        "/".join([*parts, f"{n}.jpg"]): rng.randbytes(rng.choice([0, 9, 700]))
        for n, parts in enumerate(folders)
    }


def _tar(rng: Random, files: dict[str, bytes]) -> bytes:
    form = rng.choice([tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w", format=form) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(rng.choice(["", "./"]) + name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
        end = archive.offset
    return packed.getvalue()[: end + 2 * tarfile.BLOCKSIZE]


def _with_sound_checksums(tar: bytes) -> bytes:
    """Or the reader would stop at the first spoilt header."""
    data = bytearray(tar)
    for at in range(0, len(data) - tarfile.BLOCKSIZE, tarfile.BLOCKSIZE):
        if data[at + 257 : at + 262] == b"ustar":
            data[at + 148 : at + 156] = b" " * 8
            data[at + 148 : at + 156] = b"%06o\0 " % sum(data[at : at + tarfile.BLOCKSIZE])
    return bytes(data)


def an_archive_gives_what_was_packed(rng: Random, scratch: Path) -> None:
    files, archive = _files(rng), scratch / "set"
    if rng.random() < 0.5:
        archive.write_bytes(zipped(files, rng.choice(METHODS)))
    else:
        archive.write_bytes(rng.choice(PACKERS)(_tar(rng, files)))
    with open_source(archive, scratch) as found:
        assert {file.path: file.read() for file in reversed(found)} == files


def a_spoilt_archive_is_read_or_refused(rng: Random, scratch: Path) -> None:
    files, archive = _files(rng), scratch / "set.zip"
    if (form := rng.randrange(4)) < 2:
        archive.write_bytes(spoil(rng, zipped(files, rng.choice(METHODS))))
    elif form == 2:
        archive.write_bytes(spoil(rng, rng.choice(PACKERS)(_tar(rng, files))))
    else:
        archive.write_bytes(
            rng.choice(PACKERS)(_with_sound_checksums(spoil(rng, _tar(rng, files))))
        )
    with suppress(UnreadableSource), open_source(archive, scratch) as found:
        for file in found:
            assert b"\0" not in file.path.encode()
            with suppress(UnreadableImage):
                assert len(file.read()) <= file.size and not leads_outside(file.path)
    assert list(scratch.iterdir()) == [archive]


CHECKS = an_archive_gives_what_was_packed, a_spoilt_archive_is_read_or_refused
