"""Everything that has been said about a pool of images."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from training.evidence.answers import Answers
from training.evidence.class_sets import ClassSets
from training.evidence.one_of import OneOf
from training.evidence.pairs import Pairs
from training.evidence.sources import Source
from training.lazy import Rows

EXAMPLE_WORTH = 3 - 1e-6


@dataclass(frozen=True, eq=False)
class Evidence:
    """Answers of any kinds, the images marked unusable, and the sources that answers refer to."""

    answers: Sequence[Answers] = ()
    unusable: Sequence[int] | np.ndarray = ()
    sources: Sequence[Source] = ()
    hints: Rows | None = None
    """[N, K] log scores of unknown worth, such as the class names give. NaN is no opinion."""

    def check(self, image_count: int, class_count: int) -> None:
        """Raise ValueError if anything refers to an image, class or source that cannot exist."""
        rows = np.concatenate([self.mentioned(), np.asarray(self.unusable, dtype=np.int64)])
        if len(rows) and not 0 <= rows.min() <= rows.max() < image_count:
            raise ValueError(f"The evidence is about an image outside the pool of {image_count}.")
        if self.hints is not None and self.hints.shape != (image_count, class_count):
            raise ValueError(f"Expected hints of shape [{image_count}, {class_count}].")
        for answers in filter(len, self.answers):
            if answers.source.min() < 0:
                raise ValueError("Sources are numbered from 0.")
            if isinstance(answers, ClassSets) and answers.classes.indices.max() >= class_count:
                raise ValueError(f"An answer names a class outside the list of {class_count}.")

    def all_sources(self) -> list[Source]:
        """The sources given, then a default one for each further index that an answer uses."""
        used = max(
            (int(answers.source.max()) + 1 for answers in filter(len, self.answers)),
            default=0,
        )
        return [*self.sources, *[Source()] * (used - len(self.sources))]

    def counted(self) -> "Evidence":
        """The same evidence without anyone's repeats."""
        return replace(self, answers=[answers.take(answers.counted()) for answers in self.answers])

    def mentioned(self) -> np.ndarray:
        """The sorted rows that any answer is about."""
        rows = [answers.images.ravel() for answers in self.answers]
        every = np.sort(np.concatenate([np.zeros(0, dtype=np.int64), *rows]))
        return every[np.append(True, every[1:] != every[:-1])[: len(every)]]

    def pairs(self) -> Pairs:
        """All the pair answers as one set."""
        parts = [
            Pairs.of([]),
            *(part for part in self.answers if isinstance(part, Pairs)),
        ]
        return Pairs(
            images=np.concatenate([part.images for part in parts]),
            source=np.concatenate([part.source for part in parts]),
            same=np.concatenate([part.same for part in parts]),
        )

    def labels(self) -> np.ndarray:
        """[L, 3] the image, class and source of every full label, oldest first."""
        parts = [
            np.column_stack([part.images, part.full_labels(), part.source])
            for part in self.answers
            if isinstance(part, OneOf)
        ]
        table = np.concatenate([np.zeros((0, 3), dtype=np.int64), *parts])
        return table[table[:, 1] >= 0]

    def exemplified(self, class_count: int) -> np.ndarray:
        """[K] whether a class has an example: a full label, or vaguer answers worth several."""
        known = np.zeros(class_count, dtype=bool)
        known[self.labels()[:, 1]] = True
        # Ruling classes out hints at all the others, so it counts only for want of anything better.
        kind = OneOf if known.any() else ClassSets
        for part in self.answers:
            if isinstance(part, kind) and not known.all():
                which, classes = part.classes.nonzero()
                sizes = np.diff(part.classes.indptr)
                if isinstance(part, OneOf):
                    known |= np.bincount(classes, 1 / sizes[which], class_count) > EXAMPLE_WORTH
                else:
                    each = 1 / (class_count - sizes).clip(1)
                    known |= (
                        each.sum() - np.bincount(classes, each[which], class_count) > EXAMPLE_WORTH
                    )
        return known
