"""What a model version makes of every image and answer. Arrays in a file, not database rows."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np

from annotator.core.arrays import read_arrays, write_arrays
from annotator.core.errors import Refusal
from annotator.core.ids import rows_in

PREDICTIONS_FILE = "predictions.safetensors"
BY_IMAGE = ("image_ids", "class_ids", "confidence", "unusable")


class Version(Protocol):
    """As much of a model version's row as its predictions need."""

    number: int
    folder: str
    pinned: bool
    evidence_revision: int
    last_answer_id: int


@dataclass(frozen=True, eq=False)
class Predictions:
    # One row for each embedded image, of any role, sorted by id. -1 means none.
    image_ids: np.ndarray
    # The learner's beliefs. An image's label is in `labels.py`, and may differ.
    class_ids: np.ndarray
    confidence: np.ndarray
    unusable: np.ndarray
    # The chance that each statement is wrong.
    statement_ids: np.ndarray
    wrong: np.ndarray
    # Each person's error rates [P, 3]: on same pairs, on different pairs, and on labels.
    person_ids: np.ndarray
    person_rates: np.ndarray

    @cached_property
    def statement_order(self) -> np.ndarray:
        return np.argsort(self.statement_ids)

    def rows(self, image_ids: Iterable[int]) -> np.ndarray:
        """Each image's row, or -1 if the version has not seen it."""
        return rows_in(self.image_ids, image_ids)


def stored_folder(version: Version) -> str:
    if not version.folder:
        raise Refusal(f"The weights of version {version.number} have been pruned.")
    return version.folder


def write_predictions(folder: str, predictions: Predictions) -> None:
    arrays = {each.name: getattr(predictions, each.name) for each in fields(predictions)}
    write_arrays(f"{folder}/{PREDICTIONS_FILE}", arrays)


def load_predictions(version: Version) -> Predictions:
    return _read(stored_folder(version))


@lru_cache(maxsize=4)
def _read(folder: str) -> Predictions:
    arrays = read_arrays(f"{folder}/{PREDICTIONS_FILE}")  # Older files hold more.
    return Predictions(*(arrays[each.name] for each in fields(Predictions)))
