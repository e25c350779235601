"""What an export can be asked for. The page, the API and the command share it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from django.db import models

from annotator.core.errors import Refusal

MAX_INFERRED = 5_000_000


class Format(models.TextChoices):
    CSV = "csv", "Pairs as CSV"
    JSONL = "jsonl", "Pairs as JSON Lines"
    PARQUET = "parquet", "Pairs as Parquet"
    HUGGINGFACE = "huggingface", "Pairs with their images, for Hugging Face"
    LABELS = "labels", "A class for every image, as a table"
    FOLDERS = "folders", "A class for every image, as class folders"
    LOG = "log", "The log of every answer"
    MODEL = "model", "The model"
    ONNX = "onnx", "The model as ONNX"
    GROUPS = "groups", "A group for every image, as a table"
    EMBEDDINGS = "embeddings", "An embedding for every image, as Parquet"
    COCO = "coco", "The boxes with their classes or groups, as COCO"


PAIR_FORMATS = (Format.CSV, Format.JSONL, Format.PARQUET, Format.HUGGINGFACE)
SPLIT_FORMATS = (*PAIR_FORMATS, Format.LABELS, Format.FOLDERS)


@dataclass(frozen=True)
class ExportOptions:
    format: str = Format.CSV
    inferred: bool = False
    max_inferred: int = 100_000
    same_share: float | None = None  # of the inferred pairs; None is as near half as fills the cap
    splits: Sequence[float] = ()  # train, validation and test, in any unit
    disjoint: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.max_inferred <= MAX_INFERRED:
            raise Refusal(f"The cap on inferred pairs must be from 0 to {MAX_INFERRED:,}.")
        if self.same_share is not None and not 0 <= self.same_share <= 1:
            raise Refusal("The share of same pairs must be from 0 to 1.")
        if self.seed < 0:
            raise Refusal("The seed cannot be negative.")
        if self.disjoint and not self.holds_pairs:
            raise Refusal("Only a pair export can be disjoint.")
        if self.splits and self.format not in SPLIT_FORMATS:
            raise Refusal("Only pairs and classes can be split.")
        in_range = all(share >= 0 for share in self.splits) and 0 < sum(self.splits) < math.inf
        if self.splits and not (len(self.splits) == 3 and in_range):
            raise Refusal("Give three shares for train, validation and test, such as 80,10,10.")

    @property
    def holds_pairs(self) -> bool:
        return self.format in PAIR_FORMATS
