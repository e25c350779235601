"""Rows are plain dicts with typed keys, so `pandas.DataFrame(rows)` takes a list of them."""

from typing import NotRequired, TypedDict

LabelRow = TypedDict(
    "LabelRow",
    {
        "path": str,
        "class": str | None,
        "source": str,
        "confidence": float | None,
        "subject": str,
        "sha256": str,
        "disputed": bool,
    },
)
PredictionRow = TypedDict(
    "PredictionRow",
    {
        "path": str,
        "class": str | None,
        "confidence": float | None,
        "top": list[dict[str, str | float]],
        "uncertain": bool | None,
        "unfamiliar": bool | None,
        "error": str | None,
    },
)


class PairRow(TypedDict):
    """A private project's pairs have only the first four."""

    image1: str
    image2: str
    same: int
    source: str
    votes_same: NotRequired[int]
    votes_different: NotRequired[int]
    confidence: NotRequired[float]
    reason: NotRequired[str]
    sha256_1: NotRequired[str]
    sha256_2: NotRequired[str]
    split: NotRequired[str]


class GroupRow(TypedDict):
    id: int
    path: str
    group: int | None
    name: str | None
    source: str | None
    confidence: float | None


class Certificate(TypedDict):
    """The main keys. The server's reply has more."""

    state: str
    goal: float | None
    accuracy_low: float | None
    confidence: float
    sample: int | None
    errors: int | None
    out_of_date: bool
    stalled: bool
    estimated_accuracy: float | None
    sentence: str | None
