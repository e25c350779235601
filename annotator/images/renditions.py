"""The pictures that browsers get: upright pixels, encoded afresh, so no metadata comes along."""

import io
import logging
import threading
from contextlib import suppress

from PIL import Image as Picture
from PIL import ImageDraw

from annotator.core import filestore
from annotator.images import cache, storage
from annotator.images.models import Image
from training.imaging import decode, decode_square, fit_square

logger = logging.getLogger(__name__)

SCREEN = storage.RENDITIONS["screen"]
# Up to this many pixels a picture is enlarged on screen, where JPEG's artefacts would show.
LOSSLESS_PIXELS = 128 * 128
# Up to this many, making it again is about as quick as fetching it.
UNCACHED_PIXELS = 256 * 256
# Decoding large originals in every server thread at once would take too much memory.
_decoding = threading.BoundedSemaphore(2)


def rendition_of(image: Image, rendition: str) -> bytes:
    """A JPEG or a PNG, made on first use. Raises `UnreadableImage` if the original is lost."""
    box = image.its_box
    if rendition == storage.CONTEXT and not box:
        return rendition_of(image, "screen")
    longest = storage.RENDITIONS.get(rendition, SCREEN)
    if image.width * image.height <= UNCACHED_PIXELS and not box:
        return render(storage.decode_image(image), longest)
    if longest > SCREEN >= max(image.width, image.height):
        return rendition_of(image, "screen")
    name = storage.cached_name(image, rendition)
    with suppress(FileNotFoundError):
        if cached := filestore.read(name):
            if image.kept_in_id:
                cache.note_use(name)
            return cached
    with _decoding:
        in_context = box and rendition == storage.CONTEXT
        data = render(_outlined(image) if in_context else _cheapest(image, longest), longest)
    try:
        filestore.put(name, data)
    except OSError as error:  # A full disk need not stop annotation.
        logger.warning("Cannot keep %s: %s", name, error)
    if image.kept_in_id:
        cache.note_growth(len(data))
    return data


def _cheapest(image: Image, longest: int) -> Picture.Image:
    shortest = longest * min(image.width, image.height) // max(image.width, image.height)
    if longest < SCREEN:
        with suppress(FileNotFoundError):
            return decode(filestore.read(storage.cached_name(image, "screen")), shortest)
    return storage.decode_image(image, shortest)


def _outlined(image: Image) -> Picture.Image:
    """The box's photo, with a yellow line on a black one just outside the box."""
    box = image.box
    sides = box.photo_width, box.photo_height
    photo = decode(storage.read_file(image), SCREEN * min(sides) // max(sides))
    photo.thumbnail((SCREEN, SCREEN), Picture.Resampling.BICUBIC)
    scale, line = photo.width / box.photo_width, max(1, max(photo.size) // 300)
    left, top = box.left * scale, box.top * scale
    right, bottom = left + image.width * scale - 1, top + image.height * scale - 1
    for reach, colour in ((2 * line, "black"), (line, "yellow")):
        edges = left - reach, top - reach, right + reach, bottom + reach
        ImageDraw.Draw(photo).rectangle(edges, outline=colour, width=line)
    return photo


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


def model_view_of(image: Image, size: int) -> bytes:
    with _decoding:
        return _png(Picture.fromarray(fit_square(storage.decode_image(image, size), size)))


def content_type(data: bytes) -> str:
    return "image/png" if data.startswith(b"\x89PNG") else "image/jpeg"


def _png(picture: Picture.Image) -> bytes:
    stream = io.BytesIO()
    picture.save(stream, "PNG", compress_level=1)
    return stream.getvalue()
