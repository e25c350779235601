"""What one round leaves for the next, so that a large project's rounds cost what has changed."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from scipy import sparse

from training.evidence import ErrorRates, Evidence
from training.learning.chances import Chances
from training.learning.head import Head
from training.learning.pool import Pool
from training.learning.sparse_names import SparseNames

REFIT_GROWTH = 0.2  # of the answers or images, after which a round starts from nothing again
LEAST_REVISITED = 200  # images; more come up in turn if all would otherwise wait for that fit


@dataclass(frozen=True, eq=False)
class Memory:
    """It holds no answer, only appearance scores, so any answer may have been undone since."""

    prior: Chances
    anchors: np.ndarray
    class_count: int
    mentions: np.ndarray
    """[N] how many answers were about each image."""
    rates: ErrorRates
    weights: np.ndarray | None
    """Of the sparse views. A dense fit has none."""
    names: SparseNames | None
    head: Head
    evening: np.ndarray | None = None
    changed: float = 0
    """By what share the answers and images have changed since the last fit from nothing."""
    next_row: int = 0
    """The row that has waited longest to be looked at again."""

    def change_to(self, mentions: np.ndarray) -> float:
        """The share of the answers and of the images that is new or gone since the last round."""
        before = len(self.mentions)
        answers = np.abs(mentions[:before] - self.mentions).sum() + mentions[before:].sum()
        return float(answers / max(self.mentions.sum(), 1) + len(mentions) / before - 1)

    def serves(self, mentions: np.ndarray) -> bool:
        """Whether a round may start from this, for a pool with these `mentions`."""
        grown = len(mentions) >= len(self.mentions)
        return grown and self.changed + self.change_to(mentions) <= REFIT_GROWTH

    def stale(self, pool: Pool, mentions: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        """The rows with other answers than before, all the rows to look at again, and `next_row`.

        The second are the first, their neighbours, new images, and some others in turn.
        """
        before = np.pad(self.mentions, (0, len(pool) - len(self.mentions)))
        touched = np.flatnonzero(mentions != before)
        count = min(
            int(len(pool) * self.change_to(mentions) / REFIT_GROWTH) + LEAST_REVISITED, len(pool)
        )
        in_turn = (self.next_row + np.arange(count)) % len(pool)
        parts = touched, pool.graph[touched].indices, np.arange(len(self.mentions), len(pool))
        return touched, np.unique(np.concatenate([*parts, in_turn])), int(in_turn[-1]) + 1

    def prior_for(self, known: np.ndarray, class_count: int, placed: np.ndarray) -> Chances | None:
        """The prior in today's columns and rows, or None if one of its classes is gone.

        An unnamed class has become whichever class its founding image is now `placed` [N] in.
        """
        old = self.prior
        if class_count < self.class_count or not old.known.any():
            return None
        column = np.arange(len(old.known), dtype=np.int32)
        column[self.class_count :][: len(self.anchors)] = placed[self.anchors]
        blank = Chances.blank(len(placed) - len(old), known)
        if (column < 0).any() or not known[column[old.known]].all():
            return None
        if blank.classes.shape[1] != old.classes.shape[1]:
            return None
        classes = column[old.classes] if len(self.anchors) else old.classes
        parts = (classes, blank.classes), (old.listed, blank.listed), (old.novelty, blank.novelty)
        classes, listed, novelty = (
            np.concatenate(each) if len(blank) else each[0] for each in parts
        )
        return Chances(classes, listed, novelty * (not known.all()), known)

    def keeping(self, kept: np.ndarray) -> Self | None:
        """For the pool that `Pool.keeping` gives. None if an unnamed class loses its founder."""
        rows = np.flatnonzero(kept[: len(self.mentions)])
        if not kept[self.anchors].all():
            return None
        return replace(
            self,
            prior=self.prior.take(rows),
            anchors=np.searchsorted(rows, self.anchors),
            mentions=self.mentions[rows],
            names=self.names and replace(self.names, chances=self.names.chances[rows]),
            changed=self.changed + 1 - len(rows) / len(self.mentions),
        )

    def arrays(self) -> dict[str, np.ndarray]:
        """Ready for safetensors."""
        arrays = {"anchors": self.anchors, "mentions": self.mentions}
        arrays["numbers"] = np.array([self.class_count, self.changed, self.next_row])
        for part in (self.prior, self.rates, self.head):
            arrays |= {each.name: getattr(part, each.name) for each in fields(part)}
        optional = {"weights": self.weights, "evening": self.evening}
        arrays |= {name: array for name, array in optional.items() if array is not None}
        if names := self.names:
            arrays |= {name: getattr(names.chances, name) for name in ("data", "indices", "indptr")}
            arrays |= {"trust": np.array([names.trust]), "read": names.read}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        """The inverse of `arrays`."""
        prior, rates, head = (
            {each.name: arrays[each.name] for each in fields(kind)}
            for kind in (Chances, ErrorRates, Head)
        )
        names, (class_count, changed, next_row) = None, arrays["numbers"]
        if "read" in arrays:
            parts = arrays["data"], arrays["indices"], arrays["indptr"]
            chances = sparse.csr_array(parts, (len(arrays["mentions"]), len(arrays["read"])))
            names = SparseNames(chances, float(arrays["trust"][0]), arrays["read"])
        return cls(
            prior=Chances(**prior),
            anchors=arrays["anchors"],
            class_count=int(class_count),
            mentions=arrays["mentions"],
            rates=ErrorRates(**rates),
            weights=arrays.get("weights"),
            names=names,
            head=Head(**head),
            evening=arrays.get("evening"),
            changed=float(changed),
            next_row=int(next_row),
        )


def count_mentions(evidence: Evidence, image_count: int) -> np.ndarray:
    """[N] how many answers are about each image."""
    rows = [np.zeros(0, np.int64), *(answers.images.ravel() for answers in evidence.answers)]
    return np.bincount(np.concatenate(rows), minlength=image_count).astype(np.int32)
