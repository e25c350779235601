"""What the planner is given, and what it returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

GRID_SIZE = 9


@dataclass(frozen=True)
class Kind:
    """A kind of question. A new one needs a row in `KINDS`, and an offer in `Drafter`."""

    candidates: int
    """The most images that it compares with its first one. With none, it asks for a name."""
    start_seconds: float
    candidate_seconds: float = 0

    def seconds(self, candidates: int) -> float:
        return self.start_seconds + self.candidate_seconds * candidates


KINDS = {"pair": Kind(1, 2.7), "label": Kind(0, 4.2), "grid": Kind(GRID_SIZE, 1.7, 1)}
USUAL_SECONDS = {name: kind.seconds(kind.candidates) for name, kind in KINDS.items()}


@dataclass(frozen=True, eq=False)
class Rules:
    """The owner's settings, and the seconds measured for each kind (a grid when it is full)."""

    kinds: Sequence[str] = ("pair", "label")
    seconds: Mapping[str, float] = field(default_factory=dict)
    label_share: float = 0.1
    """The most that full labels may be of all questions; 1 means labels only."""
    random_share: float = 0.0
    """The share of questions that are uniformly random pairs."""
    subjects: np.ndarray | None = None
    """[N] each image's subject, or -1."""
    references: Sequence[int] = ()

    def __post_init__(self) -> None:
        if not self.kinds or not set(self.kinds) <= set(USUAL_SECONDS):
            raise ValueError(f"Choose one or more of {', '.join(USUAL_SECONDS)}: {self.kinds}.")
        if not (0 <= self.label_share <= 1 and 0 <= self.random_share <= 1):
            raise ValueError("The shares of labels and of random pairs are between 0 and 1.")

    @property
    def labels_only(self) -> bool:
        """Whether no images are to be compared."""
        return "label" in self.kinds and (self.label_share == 1 or set(self.kinds) == {"label"})

    def allows(self, kind: str) -> bool:
        """Whether questions of this kind may be asked at all."""
        return kind in self.kinds and not (KINDS[kind].candidates and self.labels_only)

    @property
    def comparisons(self) -> list[str]:
        """The kinds allowed that compare images."""
        return [name for name, kind in KINDS.items() if kind.candidates and self.allows(name)]

    def price(self, kind: str, candidates: int = GRID_SIZE) -> float:
        """The seconds that one question takes; for a grid, one with so many candidates."""
        seconds = max(self.seconds.get(kind) or USUAL_SECONDS[kind], 0.1)
        return seconds * (KINDS[kind].seconds(candidates) / USUAL_SECONDS[kind])


@dataclass(frozen=True, eq=False)
class Asked:
    """What has been shown, beyond the answers that the fit already holds."""

    pairs: Sequence[tuple[int, int]] = ()
    """Pairs that gave no evidence: can't tell, or skipped."""
    labels: Sequence[int] = ()
    """Images that were not named when asked."""
    busy: Sequence[int] = ()
    """Images in questions that someone holds now."""
    question_count: int = 0
    label_count: int = 0


@dataclass(frozen=True)
class Question:
    """A pair, a label or a grid, whose first image is the reference."""

    kind: str
    images: tuple[int, ...]
    reason: str
    suggestions: tuple[int, ...] = ()
    """For a label, the likeliest classes, best first."""


@dataclass(frozen=True)
class Plan:
    """Questions, best first. `settled` says that nothing useful is left to ask."""

    questions: list[Question]
    settled: bool
