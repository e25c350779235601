"""The demo's images that need no download: the handwritten digits that scikit-learn ships."""

from pathlib import Path
from zipfile import ZipFile

import numpy as np
from PIL import Image

DIGIT_PIXELS = 128
INSTRUCTIONS = (
    "Two images are the same class when they show the same digit.\n\n"
    "The images and their true classes are the test part of “Optical Recognition of Handwritten "
    "Digits”, by E. Alpaydin and C. Kaynak (UCI Machine Learning Repository)."
)


def write_digits(archive: Path) -> None:
    from sklearn.datasets import load_digits  # Slow to import, and needed once.

    digits = load_digits()
    with ZipFile(archive, "w") as files:
        for number, (ink, digit) in enumerate(zip(digits.images, digits.target, strict=True)):
            # Dark on white and with a margin, as people expect a digit to look.
            small = Image.fromarray(np.pad(255 - ink * 255 / 16, 1, constant_values=255))
            large = small.resize((DIGIT_PIXELS, DIGIT_PIXELS), Image.Resampling.BICUBIC)
            with files.open(f"{digit}/digit-{number:04}.png", "w") as file:
                large.convert("L").save(file, "PNG", compress_level=1)
