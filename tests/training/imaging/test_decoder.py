import base64
import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

from training.imaging import (
    UnreadableImage,
    decode,
    decode_square,
    decode_with_details,
    fit_square,
    open_source,
)

pytestmark = pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")

RED, WHITE = (255, 0, 0), (255, 255, 255)
# How a camera stores an upright picture under each EXIF orientation.
STORED = {
    1: lambda a: a,
    2: np.fliplr,
    3: lambda a: np.rot90(a, 2),
    4: np.flipud,
    5: lambda a: a.transpose(1, 0, 2),
    6: np.rot90,
    7: lambda a: np.rot90(a, 2).transpose(1, 0, 2),
    8: lambda a: np.rot90(a, -1),
}


def encoded(image, kind="PNG", **options):
    stream = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(
        stream, kind, **options
    )
    return stream.getvalue()


def raw_png(width, depth, colour_type, rows, **chunks):
    """For the kinds of PNG that Pillow cannot write."""
    parts = {
        "IHDR": struct.pack(">IIBBBBB", width, len(rows), depth, colour_type, 0, 0, 0),
        **chunks,
        "IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)),
        "IEND": b"",
    }
    data = b"\x89PNG\r\n\x1a\n"
    for name, content in parts.items():
        body = name.encode() + content
        data += struct.pack(">I", len(content)) + body + struct.pack(">I", zlib.crc32(body))
    return data


def distance(first, second):
    return np.abs(np.asarray(first, float) - np.asarray(second, float)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright(kind, orientation):
    upright = np.zeros((32, 64, 3), np.uint8)
    upright[:16, :16] = 255
    exif = Image.Exif()
    exif[274] = orientation
    data = encoded(STORED[orientation](upright), kind, exif=exif)

    assert distance(decode(data), upright) < 3
    assert distance(decode_square(data, 8), fit_square(Image.fromarray(upright), 8)) < 5
    reduced = decode_with_details(data, at_least=8)
    assert (reduced.width, reduced.height) == (64, 32)


def test_a_jpeg_is_reduced_no_further_than_asked():
    data = encoded(Image.new("RGB", (800, 400)), "JPEG")
    assert decode(data, at_least=90).size == (200, 100)
    assert decode(data, at_least=201).size == (800, 400)


def test_the_square_keeps_the_edges_of_a_wide_picture():
    wide = np.zeros((10, 100, 3), np.uint8)
    wide[:, :20] = RED
    square = fit_square(Image.fromarray(wide), 20)
    assert (square.shape, square.dtype) == ((20, 20, 3), np.uint8)
    assert tuple(square[10, 0]) == RED


@pytest.mark.parametrize(
    ("low", "high", "dtype"),
    [(0, 65535, "<u2"), (0, 4095, "<u2"), (0, 4095, ">u2"), (29000, 30000, "<u2"), (-1, 1, "f4")],
)
def test_deep_grey_is_scaled_to_a_visible_picture(low, high, dtype):
    ramp = np.tile(np.linspace(low, high, 256), (4, 1)).astype(dtype)
    assert distance(np.asarray(decode(encoded(ramp, "TIFF")))[0, :, 0], np.arange(256)) < 1


def test_a_deep_negative_becomes_a_positive():
    data = encoded(np.array([[0, 65535]], np.uint16), "TIFF", tiffinfo={262: 0})
    assert np.asarray(decode(data))[0, :, 0].tolist() == [255, 0]


def test_a_hot_pixel_does_not_darken_the_rest():
    ramp = np.tile(np.linspace(0, 4095, 256), (20, 1)).astype(np.uint16)
    ramp[3, 3] = 65535
    assert distance(np.asarray(decode(encoded(ramp)))[0, :, 0], np.arange(256)) < 1


def test_a_full_range_picture_keeps_its_tones():
    tones = np.array([[64 * 257, 192 * 257]], np.uint16)
    assert np.asarray(decode(encoded(tones)))[0, :, 0].tolist() == [64, 192]


def test_colour_that_uses_twelve_of_sixteen_bits_is_visible():
    ramp = np.repeat(np.linspace(0, 4095, 256), 3).astype(">u2")
    picture = decode(raw_png(256, 16, 2, [ramp.tobytes()] * 4))
    assert distance(np.asarray(picture)[0, :, 1], np.arange(256)) < 1


# Red on the left and blue on the right. The decoder's library cannot write HEIC.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAX1tZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAA"
    "AAAAAAAAACJpbG9jAAAAAERAAAEAAQAAAAABoQABAAAAAAAAAHQAAAAjaWluZgAAAAAAAQAAABVpbmZlAgAAAAABAABo"
    "dmMxAAAAAA5waXRtAAAAAAABAAAA/WlwcnAAAADdaXBjbwAAAHZodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEA"
    "GEABDAH//wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbq5Ka5uAhoMCAAAAMDIAAA"
    "AwAhYgABAAZEAcFzwIkAAAATY29scm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xhcAAAAEAAAAAB"
    "AAAAIAAAAAEAAAAAAAAAAv///+AAAAACAAAAEHBpeGkAAAAAAwgICAAAABhpcG1hAAAAAAAAAAEAAQWBAgMFhAAAAHxt"
    "ZGF0AAAAcCgBrwngOSMkv//40n//9/QeQ/YKWcF//fjmff4EF//+q+dRXZU53HWHUzNZ13oW/EqR3FnQSaCykWAEYciZ"
    "QLPifz/mhiKEl5gzX6eauZ2M+0LXrx4xVOQPyjvt3iI7zMIPSA1/VovCjpmafvOxNcA="
)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
def test_phone_formats_are_decoded(kind):
    halves = Image.new("RGB", (64, 32), (200, 40, 40))
    halves.paste((40, 40, 200), (32, 0, 64, 32))
    decoded = decode_with_details(HEIC if kind == "HEIF" else encoded(halves, kind))
    assert (decoded.format, decoded.width, decoded.height) == (kind, 64, 32)
    assert distance(np.asarray(decoded.image), np.asarray(halves)) < 6


def test_cmyk_is_decoded():
    data = encoded(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG")
    assert distance(decode(data).getpixel((4, 4)), RED) < 3


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"tmp!").replace(b"bXYZ", b"rXYZ").replace(b"tmp!", b"bXYZ")
    swapped = swapped.replace("sRGB".encode("utf-16-be"), "swap".encode("utf-16-be"))
    picture = decode(encoded(Image.new("RGB", (2, 2), RED), icc_profile=swapped))
    assert distance(picture.getpixel((0, 0)), (0, 0, 255)) < 3


@pytest.mark.parametrize(("ink", "ground"), [((0, 0, 0), WHITE), (WHITE, (64, 64, 64))])
def test_a_drawing_on_a_clear_ground_stays_visible(ink, ground):
    drawing = Image.new("RGBA", (2, 1), (*ink, 0))
    drawing.putpixel((0, 0), (*ink, 255))
    picture = decode(encoded(drawing))
    assert [picture.getpixel((x, 0)) for x in (0, 1)] == [ink, ground]


@pytest.mark.parametrize(
    "data",
    [
        raw_png(2, 8, 3, [b"\0\1"], PLTE=b"\0\0\0\x50\x50\x50", tRNS=b"\xff\0"),
        raw_png(2, 4, 0, [b"\x05"], tRNS=b"\0\5"),
        raw_png(2, 16, 0, [b"\0\0\x50\x10"], tRNS=b"\x50\x10"),
        raw_png(2, 16, 2, [b"\0" * 6 + b"\x50\x10" * 3], tRNS=b"\x50\x10" * 3),
    ],
    ids=["palette", "grey-4", "grey-16", "colour-16"],
)
def test_a_colour_marked_clear_becomes_white(data):
    assert np.asarray(decode(data))[0].tolist() == [[0, 0, 0], [255, 255, 255]]


@pytest.mark.parametrize("kind", ["TIFF", "GIF", "WEBP", "PNG"])
def test_the_first_page_is_used_and_the_rest_are_reported(kind):
    first, second = Image.new("RGB", (8, 8), RED), Image.new("RGB", (8, 8), WHITE)
    decoded = decode_with_details(encoded(first, kind, save_all=True, append_images=[second]))
    assert decoded.has_more_pages
    assert distance(decoded.image.getpixel((4, 4)), RED) < 3
    assert not decode_with_details(encoded(first, kind)).has_more_pages


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_no_metadata_comes_along(kind):
    exif = Image.Exif()
    exif[270] = "a cat"
    picture = decode(encoded(Image.new("RGB", (4, 4)), kind, exif=exif, comment="a cat"))
    assert not picture.info
    assert not picture.getexif()


NOISE = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"Dear diary", "Not a JPEG"),
        (encoded(NOISE, "JPEG")[:1500], "damaged or incomplete.$"),
        (encoded(NOISE)[:1500], "damaged or incomplete"),
        (b"\xff\xd8\xff\xe0", "damaged or incomplete"),
        (b"\0\0\0\x18ftypmp42" + bytes(40), "ffmpeg"),
        (bytes(128) + b"DICM" + bytes(40), "DICOM"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 1 1\n", "Not a JPEG"),
        (raw_png(1_000_000, 1, 0, [b""] * 300), "250 megapixels"),
        (raw_png(1_000_000, 1, 0, [b""] * 3000), "250 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_says_why(data, reason):
    with pytest.raises(UnreadableImage, match=reason):
        decode(data)


def test_the_pixel_limit_can_be_moved(monkeypatch):
    monkeypatch.setenv("SAMEKIND_MAX_MEGAPIXELS", "0.004")
    with pytest.raises(UnreadableImage, match="SAMEKIND_MAX_MEGAPIXELS"):
        decode(encoded(NOISE))
    monkeypatch.setenv("SAMEKIND_MAX_MEGAPIXELS", "0.005")
    assert decode(encoded(NOISE)).size == (64, 64)


def test_the_public_format_samples_look_right(shared):
    with open_source(shared / "data" / "image-formats") as files:
        seen = {f.path: decode_square(f.read(), 32) for f in files if not f.path.endswith(".txt")}

    assert len(seen) == 210
    twins = {f"exif/Portrait_{n}.jpg": "exif/Portrait_1.jpg" for n in range(2, 9)} | {
        "webp/hopper_orientation_6.webp": "bmp/hopper.bmp",
        "avif/hopper.avif": "bmp/hopper.bmp",
        "tiff/16bit.MM.cropped.tif": "tiff/16bit.deflate.tif",
        "tiff/tiff_strip_cmyk_jpeg.tif": "jpeg/pil_sample_cmyk.jpg",
        "pngsuite/tbbn2c16.png": "pngsuite/tp1n3p08.png",
    }
    assert [path for path, twin in twins.items() if distance(seen[path], seen[twin]) > 4] == []
    flat = [path for path, pixels in seen.items() if pixels.std(axis=(0, 1)).max() < 8]
    assert all(path.startswith(("pngsuite/s01", "pngsuite/s02", "tiff/multi")) for path in flat)
