"""One thing for a reviewer to settle."""

from enum import StrEnum
from typing import TypedDict


class Trouble(StrEnum):
    DISAGREEMENT = "disagreement"
    CONTRADICTION = "contradiction"
    DOUBT = "doubt"
    UNSURE = "unsure"


class Item(TypedDict):
    trouble: str
    # The image or pair in question. In a contradiction, the one likeliest to be at fault.
    images: list[int]
    # Statement ids: for each thing said, those who said it. A contradiction's are in chain order.
    chain: list[list[int]]
    # The class that the model, or the rest of the chain, points to.
    class_id: int | None
    # How many images' classes hang on it, and that times the chance that something is wrong.
    stake: int
    harm: float
