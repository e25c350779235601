"""Where one model version is right and wrong: by class, by import, and class against class."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.reports.audit import NO_CLASS, Audit
from annotator.reports.scoring import NOT_PREDICTED, predicted_classes
from annotator.rounds.models import ModelVersion
from training.evaluation.scores import ClassScore, Score, confusion_counts, score, score_class

NO_CLASS_NAME = "No class"
MATRIX_SIZE = 16


@dataclass(frozen=True)
class Named:
    """A class. The id is None for the prediction of no class at all."""

    id: int | None
    name: str


@dataclass(frozen=True)
class Cell:
    actual: Named
    predicted: Named
    count: int
    # Of the images of the actual class.
    share: float

    @property
    def right(self) -> bool:
        return self.actual == self.predicted

    @property
    def shade(self) -> int:
        """From 0 for an empty cell to 4."""
        return math.ceil(4 * self.share)


@dataclass(frozen=True)
class Matrix:
    columns: list[Named]
    rows: list[tuple[Named, list[Cell]]]
    # Classes left out so that the rest can be read.
    omitted_count: int


class Breakdown:
    def __init__(self, version: ModelVersion, audit: Audit) -> None:
        self.project = version.project
        predicted = predicted_classes(version, audit)
        # As with its accuracy, a version that names no class has nothing to break down.
        seen = (predicted != NOT_PREDICTED) & (predicted >= 0).any()
        self.sample, self.predicted = audit.sample.take(seen), predicted[seen]
        self.import_ids = audit.import_ids[seen]
        # Retired classes too: one may have been merged since the audit was read.
        names = self.project.classes.values_list("id", "name")
        self.named = {pk: Named(pk, name) for pk, name in names}
        self.named[NO_CLASS] = Named(None, NO_CLASS_NAME)
        self.class_ids = sorted(set(audit.today.values()), key=self._alphabetically)

    def _alphabetically(self, class_id: int) -> tuple[bool, str]:
        return class_id == NO_CLASS, self.named[class_id].name.casefold()

    @cached_property
    def classes(self) -> list[tuple[Named, ClassScore]]:
        return [
            (self.named[class_id], score_class(self.sample, self.predicted, class_id))
            for class_id in self.class_ids
        ]

    @property
    def weakest_first(self) -> list[tuple[Named, ClassScore]]:
        def rank(found: ClassScore) -> tuple[float, int]:
            return found.recall.value if found.recall else math.inf, -found.actual_count

        return sorted(self.classes, key=lambda each: rank(each[1]))

    @property
    def two_classes(self) -> list[tuple[Named, ClassScore]]:
        """With exactly two classes: the rarer, which is taken as the positive, then the other."""
        if len(self.classes) != 2:
            return []
        return sorted(self.classes, key=lambda each: each[1].actual_count)

    @cached_property
    def imports(self) -> list[tuple[int, str, Score | None]]:
        """The id, name and score of each import of images."""
        found = []
        for import_id, name in self.project.imports.order_by("id").values_list("id", "name"):
            rows = np.flatnonzero(self.import_ids == import_id)
            scored = score(self.sample.take(rows), self.predicted[rows]) if len(rows) else None
            found.append((import_id, name, scored))
        return found

    @cached_property
    def cells(self) -> dict[tuple[int, int], Cell]:
        """The cells that hold an image, the fullest first."""
        sizes = dict(
            zip(self.sample.actual.tolist(), self.sample.class_sizes.tolist(), strict=True)
        )
        counts = confusion_counts(self.sample, self.predicted)
        return {
            (actual, guess): Cell(self.named[actual], self.named[guess], n, n / sizes[actual])
            for (actual, guess), n in counts.most_common()
        }

    @property
    def mistakes(self) -> list[Cell]:
        return [cell for cell in self.cells.values() if not cell.right]

    @cached_property
    def matrix(self) -> Matrix:
        """Of many classes, the ones in the commonest mistakes."""
        pairs = sorted(self.cells, key=lambda pair: pair[0] == pair[1])
        ranked = list(dict.fromkeys(class_id for pair in pairs for class_id in pair))
        shown = sorted(ranked[:MATRIX_SIZE], key=self._alphabetically)
        rows = [
            (self.named[actual], [self._cell(actual, guess) for guess in shown])
            for actual in shown
            if actual != NO_CLASS
        ]
        return Matrix([self.named[each] for each in shown], rows, len(ranked) - len(shown))

    def _cell(self, actual: int, guess: int) -> Cell:
        return self.cells.get((actual, guess)) or Cell(self.named[actual], self.named[guess], 0, 0)
