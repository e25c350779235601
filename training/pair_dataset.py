"""A PyTorch `Dataset` for a pair export."""

import csv
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor
from torch.utils.data import Dataset

from training.formats import EXPORT
from training.imaging import decode, fit_square

Location = str | os.PathLike[str]


class PairDataset(Dataset[tuple[Tensor, Tensor, int]]):
    """Items are (first image, second image, 1 for same or 0 for different).

    `export` is an export's folder, or its table in CSV, JSON Lines or Parquet. `images` is the
    folder that was imported; leave it out where the export holds its own. Without a `transform`,
    which is given an upright RGB `PIL.Image`, an image is float [3, size, size] from 0 to 1.
    """

    def __init__(
        self,
        export: Location,
        images: Location | None = None,
        *,
        split: str | None = None,
        transform: Callable[[Image.Image], Tensor] | None = None,
        size: int = 112,
    ) -> None:
        table = _table_of(Path(export).expanduser())
        self.images = table.parent if images is None else Path(images).expanduser()
        self.transform = transform
        self.size = size
        self.pairs: list[tuple[str, str, int]] = []
        for record in _records(table):
            if split is not None and "split" not in record:
                raise ValueError(f"{table} has no splits. Export it with --splits.")
            if split is None or record["split"] == split:
                self.pairs.append((record["image1"], record["image2"], int(record["same"])))
        if split not in (None, "train", "validation", "test"):
            raise ValueError(f"The splits are train, validation and test, not {split!r}.")
        if self.pairs and not (first := self.images / self.pairs[0][0]).is_file():
            raise FileNotFoundError(f"{first} is missing. Give the imported folder as `images`.")

    def __len__(self) -> int:
        return len(self.pairs)

    def __getitem__(self, index: int) -> tuple[Tensor, Tensor, int]:
        first, second, same = self.pairs[index]
        return self._load(first), self._load(second), same

    def _load(self, path: str) -> Tensor:
        image = decode(self.images / path, None if self.transform else self.size, accepted=True)
        if self.transform:
            return self.transform(image)
        pixels = fit_square(image, self.size)
        return torch.from_numpy(pixels).permute(2, 0, 1) / 255


def indices_tuple(same: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """pytorch-metric-learning's (anchor, positive, anchor, negative) for a batch of pairs.

    `same` is [B]. The indices are rows of the embeddings of `torch.cat([first, second])`,
    [2B, D], not of the data set.
    """
    rows = torch.arange(len(same), device=same.device)
    alike, unlike = rows[same == 1], rows[same == 0]
    return alike, alike + len(same), unlike, unlike + len(same)


def _table_of(export: Path) -> Path:
    described = (export if export.is_dir() else export.parent) / EXPORT.manifest
    manifest = EXPORT.loads(described.read_bytes()) if described.is_file() else None
    if not export.is_dir():
        return export
    if manifest is None:
        return export / "pairs.csv"
    if not manifest.get("table", "").startswith("pairs."):
        raise ValueError(f"{export} is an export of {manifest['format']}, not of pairs.")
    return export / manifest["table"]


def _records(table: Path) -> Iterator[dict[str, Any]]:
    if table.suffix == ".parquet":
        import pyarrow.parquet

        for batch in pyarrow.parquet.ParquetFile(table).iter_batches():
            yield from batch.to_pylist()
        return
    with table.open(encoding="utf-8-sig", newline="") as stream:
        yield from map(json.loads, stream) if table.suffix == ".jsonl" else csv.DictReader(stream)
