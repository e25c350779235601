"""python -m benchmarks.savings.features NAME SOURCE FEATURES

Embeds one data set into FEATURES/NAME.npz for the other benchmarks here. SOURCE holds train/ and
test/ class folders, or for `fashion` the IDX files (the first 10,000 and 2,000 images are used).
FEATURES/cache is laid out as the cache of `samekind simulate`, so the two can share it.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.savings.datasets import LABEL_SECONDS
from benchmarks.sufficient_labels.datasets import read_idx
from training.bodies.loading import load_backbone
from training.bodies.names import DEFAULT_BACKBONE, DEFAULT_IMAGE_SIZE
from training.embedding import embed
from training.imaging import fit_square
from training.simulation.folders import ClassFolders


def read_fashion(source: Path, part: str) -> ClassFolders:
    prefix, count = ("train", 10_000) if part == "train" else ("t10k", 2000)
    images = read_idx(source / f"{prefix}-images-idx3-ubyte.gz")[:count]
    labels = read_idx(source / f"{prefix}-labels-idx1-ubyte.gz")[:count]
    pixels = [fit_square(Image.fromarray(one).convert("RGB"), DEFAULT_IMAGE_SIZE) for one in images]
    return ClassFolders(list(map(str, range(count))), list(map(str, labels)), np.stack(pixels))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=LABEL_SECONDS)
    parser.add_argument("source", type=Path)
    parser.add_argument("features", type=Path)
    options = parser.parse_args()
    backbone, arrays = load_backbone(), dict[str, np.ndarray]()
    for part in ("train", "test"):
        if options.name == "fashion":
            images = read_fashion(options.source, part)
        else:
            images = ClassFolders.read(options.source / part, DEFAULT_IMAGE_SIZE)
        classes = arrays.setdefault("classes", np.unique(images.classes))
        if unknown := sorted(set(images.classes) - set(classes)):
            parser.error(f"These test classes have no training images: {', '.join(unknown)}.")
        arrays[f"{part}_x"] = images.features(
            DEFAULT_BACKBONE, partial(embed, backbone), options.features / "cache"
        )
        arrays[f"{part}_y"] = np.searchsorted(classes, images.classes)
        arrays[f"{part}_paths"] = np.array(images.paths)
    options.features.mkdir(parents=True, exist_ok=True)
    np.savez(options.features / f"{options.name}.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
