"""Answers of the form "not these classes"."""

import numpy as np

from training.evidence.class_sets import ClassSets


class NotClasses(ClassSets):
    """The image belongs to none of the classes named."""

    def members(self, class_count: int) -> np.ndarray:
        return ~self.named(class_count)

    def slip(self, class_count: int) -> np.ndarray:
        # Like "different", this is a yes-or-no judgement: there is one way to get it wrong.
        return np.ones(len(self))

    def questions(self) -> np.ndarray:
        # Ruling out another class is a new answer, not a repeat.
        which, classes = self.classes.nonzero()
        named = np.full((len(self), np.diff(self.classes.indptr).max(initial=0)), -1)
        named[which, np.arange(len(which)) - self.classes.indptr[which]] = classes
        return np.column_stack([self.images, named])
