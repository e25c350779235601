"""python -m benchmarks.savings.features NAME SOURCE FEATURES [--fast]

Embeds one data set, and its class names, with the strong body into FEATURES/NAME.npz, for the
other benchmarks here. SOURCE holds train/ and test/ class folders, or for `fashion` the IDX files.
All but grocery are cut down, as the body takes minutes for each thousand images on a CPU.
--fast takes the fast body instead, which reads no names, and more of the images.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.savings.datasets import TITLES
from benchmarks.sufficient_labels.datasets import read_idx
from training.bodies.loading import load_backbone
from training.bodies.names import DEFAULT_BACKBONE, STRONG_BACKBONE, usual_size
from training.bodies.text import load_reader
from training.embedding import embed
from training.evidence.hints import caption
from training.imaging import decode_square, fit_square
from training.simulation.folders import ClassFolders

FASHION_CLASSES = [
    *("T-shirt/top", "Trouser", "Pullover", "Dress", "Coat"),
    *("Sandal", "Shirt", "Sneaker", "Bag", "Ankle boot"),
]
FASHION_IMAGES = {"train": 2000, "test": 1000}
MORE_FASHION_IMAGES = {"train": 10_000, "test": 2000}
CIFAR_IMAGES_A_CLASS = {"train": 200, "test": 100}
OMNIGLOT_STEP = 4


def read_fashion(source: Path, part: str, count: int, size: int) -> ClassFolders:
    prefix = "train" if part == "train" else "t10k"
    images = read_idx(source / f"{prefix}-images-idx3-ubyte.gz")[:count]
    labels = read_idx(source / f"{prefix}-labels-idx1-ubyte.gz")[:count]
    pixels = [fit_square(Image.fromarray(one).convert("RGB"), size) for one in images]
    classes = [FASHION_CLASSES[label] for label in labels]
    return ClassFolders(list(map(str, range(count))), classes, np.stack(pixels))


def read_folders(source: Path, classes: list[str], most: int | None, size: int) -> ClassFolders:
    files = [file for name in classes for file in sorted((source / name).iterdir())[:most]]
    pixels = np.stack([decode_square(file, size) for file in files])
    paths = [file.relative_to(source).as_posix() for file in files]
    return ClassFolders(paths, [file.parent.name for file in files], pixels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TITLES)
    parser.add_argument("source", type=Path)
    parser.add_argument("features", type=Path)
    parser.add_argument("--fast", action="store_true")
    options = parser.parse_args()
    name, source, classes = options.name, options.source, FASHION_CLASSES
    if name != "fashion":
        classes = sorted(folder.name for folder in (source / "train").iterdir())
        classes = classes[:: OMNIGLOT_STEP if name == "omniglot" else 1]
    body = DEFAULT_BACKBONE if options.fast else STRONG_BACKBONE
    backbone, arrays = load_backbone(body, size := usual_size(body)), {"classes": np.array(classes)}
    if reader := load_reader(body):
        arrays["names"] = reader.encode([caption(each) for each in classes])
        arrays["codes"] = reader.encode([caption(f"n{n + 1:02}") for n in range(len(classes))])
    for part in ("train", "test"):
        if name == "fashion":
            count = (MORE_FASHION_IMAGES if options.fast else FASHION_IMAGES)[part]
            images = read_fashion(source, part, count, size)
        else:
            most = CIFAR_IMAGES_A_CLASS[part] if name == "cifar10h" and not options.fast else None
            images = read_folders(source / part, classes, most, size)
        arrays[f"{part}_x"] = images.features(
            body, partial(embed, backbone), options.features / "cache"
        )
        arrays[f"{part}_y"] = np.array([classes.index(each) for each in images.classes])
        arrays[f"{part}_paths"] = np.array(images.paths)
    options.features.mkdir(parents=True, exist_ok=True)
    np.savez(options.features / f"{name}.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
