"""A few bytes must not claim much memory, nor pass for a whole picture."""

import gzip
import io
import struct
import tarfile
import zlib

import pytest
from PIL import Image

from tests.capped import capped
from training.imaging import UnreadableImage, UnreadableSource, decode, decode_square, open_source


def png(width, height, rows, interlaced=0):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, interlaced)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def claiming(kind, layout, side=15_000):
    """A small picture whose header has another width and height."""
    Image.new("RGB", (23, 29)).save(saved := io.BytesIO(), kind)
    data = saved.getvalue()
    for true in (23, 29):
        data = data.replace(struct.pack(layout, true), struct.pack(layout, side))
    return data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (png(1, 200_000_000, b"\0\7" * 9), "a side may have 1,000,000"),
        (png(200_000_000, 1, b"\0\7"), "a side may have 1,000,000"),
        (png(15_000, 15_000, b"\0" * 15_001), "far more pixels"),
        (png(1, 900_000, b"\0\7" * 9), "last rows are missing"),
        (png(4, 4, b"\0abcd" * 3), "last rows are missing"),
        (png(1, 8, b"\0a" * 7, interlaced=1), "last rows are missing"),
        (claiming("JPEG", ">H"), "far more pixels"),
        (claiming("GIF", "<H"), "far more pixels"),
        (claiming("BMP", "<I"), "far more pixels"),
        (claiming("TIFF", "<I"), "far more pixels"),
        (b"P5 15000 15000 255 abc", "far more pixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else f"{len(value)} bytes",
)
def test_a_picture_that_its_file_cannot_hold_is_refused(data, cause):
    with capped(200, 3), pytest.raises(UnreadableImage, match=cause):
        decode(data)


def test_whole_pictures_that_are_thin_or_end_in_black_are_read():
    with capped(300, 5):
        assert decode(png(4, 2, b"\0abcd" + b"\0" * 5)).size == (4, 2)
        assert decode(png(1, 8, b"\0a" * 8, interlaced=1)).size == (1, 8)
        for data in (png(1, 10**6, b"\0a" * 10**6), png(10**6, 1, b"\0" + b"a" * 10**6)):
            assert (decode_square(data, 224) == ord("a")).all()


def test_a_nearly_blank_page_at_600_dpi_is_read():
    page = Image.new("1", (5100, 8400), 1)
    page.paste(0, (600, 600, 900, 620))
    page.save(saved := io.BytesIO(), "TIFF", compression="group4")
    assert saved.tell() < 10_000
    assert decode(saved.getvalue()).getpixel((700, 610)) == (0, 0, 0)


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("kind", [tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.GNUTYPE_LONGNAME])
def test_a_tar_with_a_vast_header_is_refused(tmp_path, kind, first):
    header, megabyte = tarfile.TarInfo("header"), gzip.compress(bytes(2**20))
    header.type, header.size = kind, 400 * 2**20
    before = b"" if first else tarfile.TarInfo("a.png").tobuf()
    (path := tmp_path / "photos.tar.gz").write_bytes(
        gzip.compress(before + header.tobuf()) + megabyte * 401
    )
    with capped(200, 3), pytest.raises(UnreadableSource, match="damaged"), open_source(path):
        pass


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM"])
def test_a_file_that_is_cut_short_is_refused(kind):
    Image.effect_noise((64, 64), 60).convert("RGB").save(saved := io.BytesIO(), kind)
    for share in (0.02, 0.5, 0.9):
        with pytest.raises(UnreadableImage):
            decode(saved.getvalue()[: int(share * saved.tell())])
