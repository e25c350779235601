"""Class names as a source of evidence, for a body that reads text."""

import re

import numpy as np

from training.lazy import Rows

CHUNK = 16_384
SCALE = 100  # From cosines to log scores: CLIP and SigLIP both learn about this.


def caption(name: str, description: str = "") -> str:
    """The sentence that stands for a class. Folder names join their words with - and _."""
    words = " ".join(re.sub(r"[-_]", " ", name).split())
    return f"this is a photo of {', '.join(filter(None, [words, description.rstrip('.')]))}."


def likeness(features: Rows, captions: np.ndarray) -> np.ndarray:
    """[N, K] log scores of raw features [N, D] for captions of unit length [K, D]."""
    if len(features) > CHUNK or not isinstance(features, np.ndarray):
        starts = range(0, max(len(features), 1), CHUNK)
        return np.concatenate([likeness(features[at : at + CHUNK], captions) for at in starts])
    lengths = np.sqrt(np.einsum("ij,ij->i", features, features))
    return features @ captions.T * np.float32(SCALE) / np.maximum(lengths, 1e-12)[:, None]
