"""The paper's four data sets, read from the files that their authors publish."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import loadmat


@dataclass(frozen=True)
class Part:
    pixels: NDArray[np.uint8]  # [N, S, S, C]
    labels: NDArray[np.int64]  # [N]


def load(name: str, folder: Path) -> tuple[Part, Part]:
    """The training part and the test part."""
    if name == "svhn":
        return _svhn(folder / "train_32x32.mat"), _svhn(folder / "test_32x32.mat")
    if name == "cifar-10":
        batches = [folder / f"data_batch_{number}.bin" for number in range(1, 6)]
        return _cifar(batches), _cifar([folder / "test_batch.bin"])
    return _idx_part(folder, "train"), _idx_part(folder, "t10k")


def read_idx(path: Path) -> NDArray[np.uint8]:
    """An IDX file of bytes, gzipped or not."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    shape = np.frombuffer(data, ">u4", count=data[3], offset=4)
    return np.frombuffer(data, np.uint8, offset=4 + 4 * len(shape)).reshape(shape)


def _idx_part(folder: Path, prefix: str) -> Part:
    def read(name: str) -> NDArray[np.uint8]:
        return read_idx(folder / name if (folder / name).exists() else folder / f"{name}.gz")

    pixels, labels = read(f"{prefix}-images-idx3-ubyte"), read(f"{prefix}-labels-idx1-ubyte")
    return Part(pixels[..., None], labels.astype(np.int64))


def _svhn(path: Path) -> Part:
    with path.open("rb") as file:
        arrays = loadmat(file)
    pixels = np.ascontiguousarray(arrays["X"].transpose(3, 0, 1, 2))
    return Part(pixels, arrays["y"].ravel().astype(np.int64) % 10)  # The digit 0 is stored as 10.


def _cifar(paths: list[Path]) -> Part:
    records = np.concatenate([np.fromfile(path, np.uint8).reshape(-1, 3073) for path in paths])
    pixels = records[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
    return Part(np.ascontiguousarray(pixels), records[:, 0].astype(np.int64))
