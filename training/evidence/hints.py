"""Class names as a source of evidence, for a body that reads text."""

import re

import numpy as np

SCALE = 100  # From cosines to log scores: CLIP and SigLIP both learn about this.


def caption(name: str, description: str = "") -> str:
    """The sentence that stands for a class. Folder names join their words with - and _."""
    words = " ".join(re.sub(r"[-_]", " ", name).split())
    return f"this is a photo of {', '.join(filter(None, [words, description.rstrip('.')]))}."


def likeness(features: np.ndarray, captions: np.ndarray) -> np.ndarray:
    """[N, K] log scores of raw features [N, D] for captions of unit length [K, D]."""
    lengths = np.sqrt(np.einsum("ij,ij->i", features, features))
    return features @ captions.T * np.float32(SCALE) / np.maximum(lengths, 1e-12)[:, None]
