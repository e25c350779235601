"""The small model that a quick round produces. Inference needs only NumPy."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.special import expit, logit

from training.learning.arrays import in_chunks, softmax, unit
from training.learning.feature_map import FeatureMap

FORMAT = 1
NEVER = -30.0  # the bias of a class that has no example
TENSORS = ("mean", "basis", "landmarks", "projection", "offset", "weight", "bias")


def pair_clues(first: np.ndarray, second: np.ndarray, agreement: np.ndarray) -> np.ndarray:
    """[n, 3] what P(same) is a logistic function of: class agreement, cosine, and a constant."""
    cosine = np.einsum("ij,ij->i", first, second)
    return np.column_stack([logit(agreement.clip(1e-4, 1 - 1e-4)), cosine, np.ones_like(cosine)])


@dataclass(frozen=True, eq=False)
class QuickModel(FeatureMap):
    """A projection to unit length and a linear head, over raw backbone features [n, D].

    The head's first `class_count` rows are the named classes; any others are unnamed groups.
    """

    weight: np.ndarray  # [K, P]
    bias: np.ndarray  # [K]
    class_count: int
    same_weights: tuple[float, ...] = (1.0, 0.0, 0.0)

    def project(self, features: np.ndarray) -> np.ndarray:
        """[n, P] rows of unit length."""
        return unit(self.apply(features))

    def probabilities(self, features: np.ndarray) -> np.ndarray:
        """[n, class_count] over the named classes."""
        return softmax(self._logits(self.project(features))[:, : self.class_count])

    def likeliest(self, projected: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """[n] the likeliest named class of rows that `project` has made, and [n] its chance."""
        classes, chances = np.empty(len(projected), np.int64), np.empty(len(projected), np.float32)
        for rows in in_chunks(np.arange(len(projected)), len(self.bias)):
            every = softmax(self._logits(projected[rows])[:, : self.class_count])
            classes[rows] = best = every.argmax(axis=1)
            chances[rows] = every[np.arange(len(rows)), best]
        return classes, chances

    def same_probability(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """[n] the chance that row i of `first` and row i of `second` share a class."""
        return self.same_when_projected(self.project(first), self.project(second))

    def same_when_projected(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """`same_probability`, for rows that `project` has made."""
        agreement = np.sum(softmax(self._logits(left)) * softmax(self._logits(right)), axis=1)
        return expit(pair_clues(left, right, agreement) @ np.array(self.same_weights))

    def _logits(self, projected: np.ndarray) -> np.ndarray:
        return projected @ self.weight.T + self.bias

    def tensors(self) -> dict[str, np.ndarray]:
        """The arrays, ready for safetensors."""
        return {name: np.ascontiguousarray(getattr(self, name), np.float32) for name in TENSORS}

    def metadata(self) -> dict[str, Any]:
        """Everything else, ready for JSON."""
        return {
            "format": FORMAT,
            "class_count": int(self.class_count),
            "same_weights": list(self.same_weights),
        }

    @classmethod
    def from_parts(cls, tensors: dict[str, np.ndarray], metadata: dict[str, Any]) -> Self:
        """The inverse of `tensors` and `metadata`."""
        if metadata.get("format") != FORMAT or not set(TENSORS) <= set(tensors):
            raise ValueError("This is not a model that this version of SameKind can read.")
        return cls(
            **{name: tensors[name] for name in TENSORS},
            class_count=metadata["class_count"],
            same_weights=tuple(metadata["same_weights"]),
        )

    def save(self, path: str | Path) -> None:
        """Write one safetensors file, whole or not at all."""
        partial = Path(f"{path}.partial")
        save_file(self.tensors(), partial, metadata={"samekind": json.dumps(self.metadata())})
        partial.replace(path)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read what `save` wrote."""
        with safe_open(str(path), framework="np") as file:
            names = file.keys()
            metadata = json.loads((file.metadata() or {}).get("samekind", "{}"))
            return cls.from_parts({name: file.get_tensor(name) for name in names}, metadata)
