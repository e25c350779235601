"""Class folders as a data set, with their features cached on disk."""

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from tqdm import tqdm

from training.imaging import UnreadableImage, decode_square, open_source
from training.imaging.class_folders import Layout
from training.imaging.folder_names import name_key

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
            layout = Layout(file.path for file in files)
            named = layout.classes()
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
            cause = "" if named else f": {layout.why_no_classes()}"
            raise ValueError(f"{source} has no class folders with images in them{cause}.")
        return cls(paths, [named[path] for path in paths], pixels[: len(paths)])

    def spelt_like(self, other: Self) -> Self:
        """`lemon` here is `Lemon` there, unless letter case tells two classes apart in either."""
        ours, theirs = set(self.classes), set(other.classes)
        here, there = Counter(map(name_key, ours)), Counter(map(name_key, theirs))
        usual = {name_key(n): n for n in theirs if here[name_key(n)] == there[name_key(n)] == 1}
        return replace(self, classes=[usual.get(name_key(name), name) for name in self.classes])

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
