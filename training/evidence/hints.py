"""Class names, for a body that reads text, and a detector's categories as sources of evidence."""

import re

import numpy as np

from training.lazy import Rows

CHUNK = 16_384
SCALE = 100  # From cosines to log scores: CLIP and SigLIP both learn about this.
SUREST = 0.99


def caption(name: str, description: str = "") -> str:
    """The sentence that stands for a class. Folder names join their words with - and _."""
    words = " ".join(re.sub(r"[-_]", " ", name).split())
    return f"this is a photo of {', '.join(filter(None, [words, description.rstrip('.')]))}."


def guess_scores(guessed: np.ndarray, confidence: np.ndarray, named: np.ndarray) -> np.ndarray:
    """[N, K] log scores of a source that gives each image one of the `named` [K] classes, or -1.

    The other classes share what its `confidence` [N] leaves. A weak guess never counts against its
    class: a detector's low confidence mostly doubts that anything is there.
    """
    scores = np.tile(np.where(named, 0, np.nan).astype(np.float32), (len(guessed), 1))
    rows = np.flatnonzero(guessed >= 0)
    sure = np.minimum(confidence[rows], SUREST)
    scores[rows, guessed[rows]] = np.log1p(named.sum() * sure / (1 - sure))
    return scores


def likeness(features: Rows, captions: np.ndarray) -> np.ndarray:
    """[N, K] log scores of raw features [N, D] for captions of unit length [K, D]."""
    if len(features) > CHUNK or not isinstance(features, np.ndarray):
        starts = range(0, max(len(features), 1), CHUNK)
        return np.concatenate([likeness(features[at : at + CHUNK], captions) for at in starts])
    lengths = np.sqrt(np.einsum("ij,ij->i", features, features))
    return features @ captions.T * np.float32(SCALE) / np.maximum(lengths, 1e-12)[:, None]
