"""The one decoder: a file's bytes to upright RGB pixels."""

import io
import os
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pi_heif
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError

from training.imaging import advice
from training.imaging.capture import Capture, capture_of
from training.imaging.colour import NARROW_SPAN, to_eight_bits, to_rgb
from training.imaging.errors import UnreadableImage
from training.imaging.limits import (
    ALWAYS_READ_PIXELS,
    LONGEST_SIDE,
    MEGA,
    PIXELS_A_BYTE,
    current_limits,
    describe_bytes,
)
from training.imaging.png_rows import lacks_rows

ImageSource = bytes | str | os.PathLike[str]

# Pillow knows many more, some of which start other programs.
FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF", "PPM")
_DAMAGED = "The image is damaged or incomplete"
_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")
_PHOTOMETRIC, _WHITE_IS_ZERO = ExifTags.Base.PhotometricInterpretation, 0
_ORIENTATION_HOLDERS = frozenset({"exif", "xmp", "Raw profile type exif", "XML:com.adobe.xmp"})
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# Photo editors write profiles and histories above Pillow's own limit of 1 MB.
PngImagePlugin.MAX_TEXT_CHUNK = 32 * MEGA
# Pillow's own reader scrambles 16-bit colour that is stored plane by plane.
TiffImagePlugin.READ_LIBTIFF = True
_SUFFIXES = {suffix for suffix, kind in Image.registered_extensions().items() if kind in FORMATS}
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class Decoded:
    """`width` and `height` are the upright original's, even where `image` is reduced."""

    image: Image.Image
    width: int
    height: int
    format: str
    has_more_pages: bool
    capture: Capture | None = None
    orientation: int = 1  # EXIF's number for the turn that was made.


def decode(
    source: ImageSource, at_least: int | None = None, *, accepted: bool = False
) -> Image.Image:
    """The first page of an image file: upright, 8-bit sRGB, with no metadata.

    With `at_least`, a JPEG may come back at a half, a quarter or an eighth of its size, which is
    several times quicker, but with neither side below `at_least`. Raises `UnreadableImage`.
    A file that an import has `accepted` is read however blank it is, as older releases took those.
    """
    return decode_with_details(source, at_least, accepted=accepted).image


def decode_with_details(
    source: ImageSource, at_least: int | None = None, *, accepted: bool = False
) -> Decoded:
    data = source if isinstance(source, bytes) else _read(Path(source))
    try:
        opened = _open(data)
        if not accepted:
            _check_proportion(opened, data)
        return _decode(opened, data, at_least)
    except UnreadableImage:
        raise
    except UnidentifiedImageError:
        raise UnreadableImage(_why_unidentified(data)) from None
    except Image.DecompressionBombError:
        raise UnreadableImage(_too_many_pixels()) from None
    except MemoryError:
        raise UnreadableImage("The image is too large for this machine's memory.") from None
    except Exception as error:  # Damaged files raise nearly every type there is.
        raise UnreadableImage(f"{_DAMAGED}.") from error


def read_capture(data: bytes) -> Capture | None:
    """Without decoding the pixels."""
    try:
        return capture_of(_open(data))
    except Exception:  # Decoding it will say what is wrong.
        return None


def has_image_suffix(path: str) -> bool:
    """A hint for when reading every file would cost too much. The content has the last word."""
    return advice.suffix_of(path) in _SUFFIXES


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableImage(f"The file cannot be read: {error.strerror}.") from error


def _decode(opened: ImageFile.ImageFile, data: bytes, at_least: int | None) -> Decoded:
    # A phone's JPEG often holds a second picture, a depth or gain map, that nobody would miss.
    kind = "JPEG" if opened.format == "MPO" else str(opened.format)
    has_more_pages = kind != "JPEG" and getattr(opened, "is_animated", False)
    width, height = opened.size
    capture = capture_of(opened)
    if at_least and kind == "JPEG":
        opened.draft(None, (at_least, at_least))
    image = _load(opened, data)
    turn = _turn(opened)
    image = to_rgb(image)
    if image is opened:
        image = image.copy()  # The file object would carry its metadata along.
    if turn is not None:
        image = image.transpose(turn)
    if kind != "JPEG":
        width, height = image.size
    elif turn is not None and turn not in (_TURNS[2], _TURNS[3], _TURNS[4]):
        width, height = height, width
    orientation = next((number for number, each in _TURNS.items() if each == turn), 1)
    return Decoded(image, width, height, kind, has_more_pages, capture, orientation)


def _open(data: bytes) -> ImageFile.ImageFile:
    Image.MAX_IMAGE_PIXELS = limit = current_limits().pixels
    opened = Image.open(io.BytesIO(data), formats=FORMATS)
    if opened.width * opened.height > limit:  # Pillow itself refuses only at twice its limit.
        raise Image.DecompressionBombError
    width, height = opened.size
    if max(width, height) > LONGEST_SIDE:
        raise UnreadableImage(
            f"The image is {width:,} × {height:,} pixels, and a side may have {LONGEST_SIDE:,} at "
            "most. Cut it into parts."
        )
    return opened


def _check_proportion(opened: ImageFile.ImageFile, data: bytes) -> None:
    claimed = max(opened.width * opened.height, _tile_pixels(opened))
    if claimed > max(ALWAYS_READ_PIXELS, PIXELS_A_BYTE * len(data)):
        raise UnreadableImage(
            f"{_DAMAGED}, or nearly blank: it claims far more pixels than its "
            f"{describe_bytes(len(data))} usually hold. If it is whole, save it smaller."
        )


def _tile_pixels(opened: ImageFile.ImageFile) -> int:
    """A TIFF's tile is unpacked whole, even if it is larger than the picture."""
    tags = getattr(opened, "tag_v2", {})
    return int(tags.get(ExifTags.Base.TileWidth, 0)) * int(tags.get(ExifTags.Base.TileLength, 0))


def _load(opened: ImageFile.ImageFile, data: bytes) -> Image.Image:
    stored_as = _raw_mode(opened.tile[0].args) if opened.tile else ""
    opened.load()
    if opened.format == "PNG" and lacks_rows(data, opened):
        raise UnreadableImage(f"{_DAMAGED} (its last rows are missing).")
    if stored_as in ("L;2", "L;4") and "transparency" in opened.info:
        # Pillow scales the pixels to eight bits, but not the grey that is marked clear.
        opened.info["transparency"] *= 85 if stored_as == "L;2" else 17
    if (
        opened.format == "TIFF"
        and opened.mode == "I;16"
        and opened.getexif().get(_PHOTOMETRIC) == _WHITE_IS_ZERO
    ):
        # As X-rays often are. Pillow turns only those of up to eight bits into positives.
        return Image.fromarray(~np.asarray(opened))
    if opened.mode in ("RGB", "RGBA") and stored_as.startswith("RGB") and ";16" in stored_as:
        return _from_deep_colour(opened, data)
    return opened


def _from_deep_colour(loaded: Image.Image, data: bytes) -> Image.Image:
    """Pillow keeps only the high byte of 16-bit colour, which is black if 12 bits are used."""
    high = np.asarray(loaded)[..., :3]
    clear = loaded.info.get("transparency")
    if clear is None and high.max() >= NARROW_SPAN >> 8:
        return loaded
    values = high.astype(np.uint16) << 8 | np.asarray(_with_low_bytes(_open(data)))[..., :3]
    image = Image.fromarray(to_eight_bits(values))
    if clear is not None:
        image.putalpha(Image.fromarray((values != clear).any(axis=2)).convert("L"))
    elif loaded.mode == "RGBA":
        image.putalpha(loaded.getchannel("A"))
    return image


def _raw_mode(arguments: object) -> str:
    return str(arguments[0] if isinstance(arguments, tuple) and arguments else arguments)


def _with_low_bytes(opened: ImageFile.ImageFile) -> ImageFile.ImageFile:
    """Read with the opposite byte order, the "high" byte that Pillow keeps is the low one."""
    opposite = {"B": "L", "L": "B", "N": "B" if sys.byteorder == "little" else "L"}
    for index, tile in enumerate(opened.tile):
        mode = _raw_mode(tile.args)
        swapped = mode[:-1] + opposite[mode[-1]]
        arguments = (swapped, *tile.args[1:]) if isinstance(tile.args, tuple) else swapped
        opened.tile[index] = tile._replace(args=arguments)
    return opened


def _turn(loaded: Image.Image) -> Image.Transpose | None:
    """What makes the picture upright. TIFF and HEIC are turned as they load, and then say 1."""
    if _ORIENTATION_HOLDERS.isdisjoint(loaded.info):
        return None
    try:
        return _TURNS.get(loaded.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken metadata is no reason to refuse good pixels.
        return None


def _why_unidentified(data: bytes) -> str:
    if not data:
        return "The file is empty."
    if data.startswith(_SIGNATURES):
        return f"{_DAMAGED}, or is a variant of its format that cannot be read. Save it as PNG."
    return advice.advice_for_content(data) or advice.NOT_AN_IMAGE


def _too_many_pixels() -> str:
    return (
        f"The image has more than {current_limits().pixels / MEGA:g} megapixels. "
        "Shrink it, or raise SAMEKIND_MAX_MEGAPIXELS."
    )


def fit_square(image: Image.Image, size: int) -> NDArray[np.uint8]:
    """An RGB image as uint8 [size, size, 3].

    The whole picture is squeezed in, not cropped: what an annotator judged may be at its edge.
    """
    return np.array(image.resize((size, size), Image.Resampling.BICUBIC, reducing_gap=3.0))


def decode_square(source: ImageSource, size: int) -> NDArray[np.uint8]:
    """A file as the model sees it, in training and in prediction alike: uint8 [size, size, 3]."""
    return fit_square(decode(source, at_least=size), size)
