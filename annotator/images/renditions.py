"""The pictures that browsers get: upright pixels, encoded afresh, so no metadata comes along."""

import io
import logging
import threading
from contextlib import suppress

from PIL import Image as Picture

from annotator.core import filestore
from annotator.images import storage
from annotator.images.models import Image
from training.imaging import decode, decode_square

logger = logging.getLogger(__name__)

# Up to this many pixels a picture is enlarged on screen, where JPEG's artefacts would show.
LOSSLESS_PIXELS = 128 * 128
# Up to this many, making it again is about as quick as fetching it.
UNCACHED_PIXELS = 256 * 256
# Decoding large originals in every server thread at once would take too much memory.
_decoding = threading.BoundedSemaphore(2)


def rendition_of(image: Image, rendition: str) -> bytes:
    """A JPEG or a PNG, made on first use. Raises `UnreadableImage` if the original is lost."""
    longest = storage.RENDITIONS[rendition]
    if image.width * image.height <= UNCACHED_PIXELS:
        return render(decode(storage.read_original(image)), longest)
    if longest > storage.RENDITIONS["screen"] >= max(image.width, image.height):
        return rendition_of(image, "screen")
    name = storage.rendition_name(image.project_id, image.sha256, rendition)
    with suppress(FileNotFoundError):
        if cached := filestore.read(name):
            return cached
    shortest = longest * min(image.width, image.height) // max(image.width, image.height)
    with _decoding:
        data = render(decode(_cheapest_source(image, longest), at_least=shortest), longest)
    try:
        filestore.put(name, data)
    except OSError as error:  # A full disk need not stop annotation.
        logger.warning("Cannot keep %s: %s", name, error)
    return data


def _cheapest_source(image: Image, longest: int) -> bytes:
    if longest < storage.RENDITIONS["screen"]:
        with suppress(FileNotFoundError):
            return filestore.read(storage.rendition_name(image.project_id, image.sha256, "screen"))
    return storage.read_original(image)


def render(picture: Picture.Image, longest: int) -> bytes:
    """Shrinks `picture` in place, if it is larger than `longest`, and encodes it."""
    picture.thumbnail((longest, longest), Picture.Resampling.BICUBIC)
    if picture.width * picture.height <= LOSSLESS_PIXELS:
        return _png(picture)
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=90, subsampling="4:4:4")
    return stream.getvalue()


def model_view(data: bytes, size: int) -> bytes:
    """Exactly what the model sees of a file at this image size, as a PNG."""
    with _decoding:
        return _png(Picture.fromarray(decode_square(data, size)))


def content_type(data: bytes) -> str:
    return "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"


def _png(picture: Picture.Image) -> bytes:
    stream = io.BytesIO()
    picture.save(stream, "PNG", compress_level=1)
    return stream.getvalue()
