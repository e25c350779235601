"""python -m benchmarks.savings.features NAME SOURCE FEATURES

Embeds one data set, and its class names, with the strong body into FEATURES/NAME.npz, for the
other benchmarks here. SOURCE holds train/ and test/ class folders, or for `fashion` the IDX files.
All but grocery are cut down, as the body takes minutes for each thousand images on a CPU.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.savings.datasets import TITLES
from benchmarks.sufficient_labels.datasets import read_idx
from training.bodies.loading import load_backbone
from training.bodies.names import STRONG_BACKBONE, STRONG_IMAGE_SIZE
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
CIFAR_IMAGES_A_CLASS = {"train": 200, "test": 100}
OMNIGLOT_STEP = 4


def read_fashion(source: Path, part: str) -> ClassFolders:
    prefix, count = "train" if part == "train" else "t10k", FASHION_IMAGES[part]
    images = read_idx(source / f"{prefix}-images-idx3-ubyte.gz")[:count]
    labels = read_idx(source / f"{prefix}-labels-idx1-ubyte.gz")[:count]
    pixels = [fit_square(Image.fromarray(one).convert("RGB"), STRONG_IMAGE_SIZE) for one in images]
    classes = [FASHION_CLASSES[label] for label in labels]
    return ClassFolders(list(map(str, range(count))), classes, np.stack(pixels))


def read_folders(source: Path, classes: list[str], most: int | None) -> ClassFolders:
    files = [file for name in classes for file in sorted((source / name).iterdir())[:most]]
    pixels = np.stack([decode_square(file, STRONG_IMAGE_SIZE) for file in files])
    paths = [file.relative_to(source).as_posix() for file in files]
    return ClassFolders(paths, [file.parent.name for file in files], pixels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=TITLES)
    parser.add_argument("source", type=Path)
    parser.add_argument("features", type=Path)
    options = parser.parse_args()
    name, source, classes = options.name, options.source, FASHION_CLASSES
    if name != "fashion":
        classes = sorted(folder.name for folder in (source / "train").iterdir())
        classes = classes[:: OMNIGLOT_STEP if name == "omniglot" else 1]
    backbone, reader = load_backbone(STRONG_BACKBONE, None), load_reader(STRONG_BACKBONE)
    assert reader
    arrays = {
        "classes": np.array(classes),
        "names": reader.encode([caption(each) for each in classes]),
        "codes": reader.encode([caption(f"n{n + 1:02}") for n in range(len(classes))]),
    }
    for part in ("train", "test"):
        if name == "fashion":
            images = read_fashion(source, part)
        else:
            most = CIFAR_IMAGES_A_CLASS[part] if name == "cifar10h" else None
            images = read_folders(source / part, classes, most)
        arrays[f"{part}_x"] = images.features(
            STRONG_BACKBONE, partial(embed, backbone), options.features / "cache"
        )
        arrays[f"{part}_y"] = np.array([classes.index(each) for each in images.classes])
        arrays[f"{part}_paths"] = np.array(images.paths)
    options.features.mkdir(parents=True, exist_ok=True)
    np.savez(options.features / f"{name}.npz", allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
