"""Row-wise normalisations that keep float32."""

import numpy as np

TINY = 1e-12


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length one; a zero row stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.maximum(lengths, TINY)[:, None]


def shares(weights: np.ndarray) -> np.ndarray:
    """Non-negative weights scaled to sum to one along the last axis; zeros stay zero."""
    return weights / np.maximum(np.einsum("...k->...", weights), 1e-30)[..., None]


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities along the last axis, never so small that arithmetic on them turns slow."""
    shifted = logits - logits.max(axis=-1, keepdims=True, initial=-np.inf)
    return shares(np.exp(np.maximum(shifted, -30, out=shifted), out=shifted))
