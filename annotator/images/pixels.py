"""Stored images as the model sees them."""

import logging
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from django.db.models import prefetch_related_objects
from numpy.typing import NDArray

from annotator.images.faults import report
from annotator.images.models import Fault, Image
from annotator.images.storage import FaultyFile, decode_image, thread_count
from training.imaging import UnreadableImage, fit_square

logger = logging.getLogger(__name__)


def model_pixels(images: Sequence[Image], size: int) -> tuple[list[int], NDArray[np.uint8]]:
    """The images' ids and their pixels, uint8 [n, size, size, 3], in the order given.

    An image whose file is lost or damaged is left out, so that it cannot stop every round.
    """
    pixels = np.empty((len(images), size, size, 3), np.uint8)
    # Here, as the threads must not touch the database.
    prefetch_related_objects([image for image in images if image.kept_in_id], "kept_in")
    prefetch_related_objects([image for image in images if image.may_be_box], "box")
    faults: list[FaultyFile] = []

    def load(row: int) -> bool:
        image = images[row]
        if any(e.fault == Fault.UNREACHABLE and e.source == image.kept_in for e in faults):
            return False
        try:
            pixels[row] = fit_square(decode_image(image, size), size)
        except FaultyFile as error:
            if not image.fault:
                faults.append(error)
            return False
        except UnreadableImage as error:
            logger.warning("Image %s is left out. %s", image.pk, error)
            return False
        return True

    with ThreadPoolExecutor(thread_count()) as threads:
        loaded = list(threads.map(load, range(len(images))))
    report(faults)
    ids = [image.pk for image, is_loaded in zip(images, loaded, strict=True) if is_loaded]
    return ids, pixels if all(loaded) else pixels[loaded]
