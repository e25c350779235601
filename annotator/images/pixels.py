"""Stored images as the model sees them."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from annotator.images.models import Image
from annotator.images.storage import read_original, thread_count
from training.imaging import UnreadableImage, decode_square

logger = logging.getLogger(__name__)


def model_pixels(images: Sequence[Image], size: int) -> tuple[list[int], NDArray[np.uint8]]:
    """The images' ids and their pixels, uint8 [n, size, size, 3], in the order given.

    An image whose stored file is lost or damaged is left out, so that it cannot stop every round.
    """
    pixels = np.empty((len(images), size, size, 3), np.uint8)

    def load(row: int) -> bool:
        try:
            pixels[row] = decode_square(read_original(images[row]), size)
        except UnreadableImage as error:
            logger.warning("Image %s is left out. %s", images[row].pk, error)
            return False
        return True

    with ThreadPoolExecutor(thread_count()) as threads:
        loaded = list(threads.map(load, range(len(images))))
    ids = [image.pk for image, is_loaded in zip(images, loaded, strict=True) if is_loaded]
    return ids, pixels if all(loaded) else pixels[loaded]
