"""Running a model over image files, in order and in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from training.imaging import SourceFile, UnreadableImage, decode_square

BATCH = 64
DECODERS = 4

Result = TypeVar("Result")


def over_files(
    files: Sequence[SourceFile], size: int, model: Callable[[np.ndarray], list[Result]]
) -> Iterator[tuple[SourceFile, Result | UnreadableImage]]:
    """`model` takes uint8 [n, size, size, 3]."""

    def pixels_or_error(file: SourceFile) -> np.ndarray | UnreadableImage:
        try:
            return decode_square(file.read(), size)
        except UnreadableImage as error:
            return error

    with ThreadPoolExecutor(DECODERS) as decoders:
        for start in range(0, len(files), BATCH):
            batch = files[start : start + BATCH]
            decoded = list(decoders.map(pixels_or_error, batch))
            good = [pixels for pixels in decoded if isinstance(pixels, np.ndarray)]
            results = iter(model(np.stack(good)) if good else ())
            for file, pixels in zip(batch, decoded, strict=True):
                yield file, next(results) if isinstance(pixels, np.ndarray) else pixels


def preprocessing(size: int) -> dict[str, Any]:
    """What a program must do to an image before a model takes it."""
    return {
        "image_size": size,
        "colour": "RGB, 8 bits, turned upright by the EXIF orientation",
        "jpeg": "decoded at a reduced size, as by Pillow's draft(None, (size, size))",
        "resize": "squeezed to a square, as by Pillow's BICUBIC with reducing_gap=3",
        "normalisation": "inside the model",
    }
