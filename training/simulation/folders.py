"""Class folders as a data set, with their features cached on disk."""

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from tqdm import tqdm

from training.imaging import UnreadableImage, decode_square, folder_classes, open_source

CHUNK = 256


@dataclass(frozen=True, eq=False)
class ClassFolders:
    """The readable images of a folder or archive that holds one folder for each class."""

    paths: list[str]
    classes: list[str]
    pixels: np.ndarray
    """uint8 [N, S, S, 3]."""

    @classmethod
    def read(cls, source: Path, image_size: int) -> Self:
        """Files that are not images are reported on stderr and left out."""
        with open_source(source) as files:
            named = folder_classes([file.path for file in files])
            paths: list[str] = []
            pixels = np.empty((len(named), image_size, image_size, 3), dtype=np.uint8)
            for file in tqdm(
                [f for f in files if f.path in named], "Reading", leave=False, delay=1
            ):
                try:
                    pixels[len(paths)] = decode_square(file.read(), image_size)
                    paths.append(file.path)
                except UnreadableImage as error:
                    tqdm.write(f"Left out {file.path}: {error}", file=sys.stderr)
        if not paths:
            raise ValueError(f"{source} has no class folders with images in them.")
        return cls(paths, [named[path] for path in paths], pixels[: len(paths)])

    def features(
        self, body: str, embed: Callable[[np.ndarray], np.ndarray], cache: Path
    ) -> np.ndarray:
        """[N, D] from `embed`, or from `cache` if this body has seen these very pixels."""
        digest = hashlib.sha256(f"{body} {self.pixels.shape}".encode())
        digest.update(self.pixels.data)

        def embed_all() -> np.ndarray:
            starts = tqdm(range(0, len(self.paths), CHUNK), "Embedding", leave=False, delay=1)
            return np.concatenate([embed(self.pixels[start : start + CHUNK]) for start in starts])

        return cached(cache / f"{digest.hexdigest()}.npy", embed_all)


def cached(path: Path, compute: Callable[[], np.ndarray]) -> np.ndarray:
    with suppress(OSError, ValueError, EOFError):  # A missing or damaged file is made again.
        return np.load(path)
    array = compute()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}.npy")
    np.save(partial, array)
    partial.replace(path)
    return array
