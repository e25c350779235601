"""Pairs and images with nothing in their names, order, times or metadata that tells a class."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from annotator.knowledge.pairs import Ints, PairSet
from training.imaging import decode, fit_square

FIXED_TIME = 946_728_000  # noon on 1 January 2000
USUAL_SIZE = 224

Progress = Callable[[int, int], None]


def shuffled(pairs: PairSet, rng: np.random.Generator) -> PairSet:
    """In random order and either way round, as a grid's reference is always first."""
    pairs = pairs.take(rng.permutation(len(pairs)))
    swap = rng.random(len(pairs)) < 0.5
    pairs.first[swap], pairs.second[swap] = pairs.second[swap], pairs.first[swap]
    return pairs


def anonymous_names(images: Ints, rng: np.random.Generator) -> dict[int, str]:
    """A numbered file name for each image, in the order of the names."""
    digits = max(6, len(str(len(images))))
    order = rng.permutation(images).tolist()
    return {image: f"{number:0{digits}}.png" for number, image in enumerate(order, 1)}


def common_size(sizes: Iterable[Sequence[int]], wanted: int = USUAL_SIZE) -> int | None:
    """The square that hides which camera took what, or None if all are one size already."""
    return wanted if len(set(map(tuple, sizes))) > 1 else None


def write_plain_image(
    content: bytes, file: Path, size: int | None, *, accepted: bool = False
) -> None:
    """Pixels alone, in one format: even a JPEG's tables tell cameras apart."""
    image = decode(content, at_least=size, accepted=accepted)
    pixels = fit_square(image, size) if size else np.asarray(image)
    Image.fromarray(pixels).save(file, "PNG", compress_level=3)


def reset_times(folder: Path) -> None:
    for entry in sorted(folder.rglob("*")):
        os.utime(entry, (FIXED_TIME, FIXED_TIME))
