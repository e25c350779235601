"""Copies of a project's images that other tools open the right way up and in the right colours."""

import io
from pathlib import Path

from PIL import ExifTags, Image

from training.imaging import decode_with_details

EXTENSIONS = {"JPEG": ".jpg", "PNG": ".png"}
LOSSY = ("JPEG", "HEIF", "AVIF")
PNG_BIT_DEPTH = 24  # where its header gives it


def write_copy(content: bytes, stem: Path) -> Path:
    """The original bytes where they are plain, and otherwise what the annotators saw."""
    if extension := _plain_extension(content):
        file = stem.with_name(stem.name + extension)
        file.write_bytes(content)
        return file
    decoded = decode_with_details(content)
    file = stem.with_name(stem.name + (".jpg" if decoded.format in LOSSY else ".png"))
    decoded.image.save(file, quality=95)
    return file


def _plain_extension(content: bytes) -> str | None:
    try:
        with Image.open(io.BytesIO(content), formats=list(EXTENSIONS)) as image:
            deep = image.format == "PNG" and content[PNG_BIT_DEPTH] > 8
            turned = image.getexif().get(ExifTags.Base.Orientation, 1) != 1
            plain = image.mode in ("RGB", "L") and not (
                deep or turned or image.has_transparency_data
            )
            return EXTENSIONS.get(image.format or "") if plain else None
    except Exception:  # whatever troubles plain Pillow would trouble the other tool too
        return None
