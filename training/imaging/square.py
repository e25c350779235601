"""The model's one preprocessing."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from training.imaging.decoder import ImageSource, decode


def fit_square(image: Image.Image, size: int) -> NDArray[np.uint8]:
    """An RGB image as uint8 [size, size, 3].

    The whole picture is squeezed in, not cropped: what an annotator judged may be at its edge.
    """
    return np.array(image.resize((size, size), Image.Resampling.BICUBIC, reducing_gap=3.0))


def decode_square(source: ImageSource, size: int) -> NDArray[np.uint8]:
    """A file as the model sees it, in training and in prediction alike: uint8 [size, size, 3]."""
    return fit_square(decode(source, at_least=size), size)
