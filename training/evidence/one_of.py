"""Answers of the form "one of these classes"; a full label names just one."""

import numpy as np

from training.evidence.class_sets import ClassSets


class OneOf(ClassSets):
    """The image belongs to one of the classes named."""

    def members(self, class_count: int) -> np.ndarray:
        return self.named(class_count)

    def slip(self, class_count: int) -> np.ndarray:
        # Errors spread evenly over the other classes: 1 / (K - 1) for a full label.
        size = np.diff(self.classes.indptr)
        return np.minimum(1, size / np.maximum(class_count - size, 1))

    def full_labels(self) -> np.ndarray:
        """[M] the class where an answer names exactly one, else -1."""
        starts = self.classes.indptr
        return np.where(np.diff(starts) == 1, self.classes.indices[starts[:-1]], -1)
