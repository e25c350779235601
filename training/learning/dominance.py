"""Noticing that one class holds most of the images, as "empty" does on a camera trap.

Appearance is judged as if classes were equally common, which does best where they roughly are. It
would hand a dominant class's varied images to rarer ones, and then blame the answers.
"""

import numpy as np

from training.constants import LEAST_RATIO, LEAST_SHARE
from training.evidence import ErrorRates, Evidence
from training.learning.arrays import shares, softmax
from training.learning.beliefs import AnswerGraph

SWEEPS = 3
COUNTING_STEPS = 5
LEAST_COUNT = 20


def log_frequency(evidence: Evidence, known: np.ndarray, rates: ErrorRates) -> np.ndarray | None:
    """How common each `known` class is by the answers alone, or None unless one dominates."""
    graph = AnswerGraph(evidence, len(known))
    graph.propagate(np.ones_like(graph.log_likelihood), rates, SWEEPS)
    likelihood = softmax(graph.log_likelihood[np.isin(graph.rows, asked_about(evidence))])
    counts = np.ones(len(known), dtype=np.float32)
    for _ in range(COUNTING_STEPS):
        counts = 1 + shares(likelihood * counts).sum(axis=0)
    return dominant_frequency(counts[known])


def dominant_frequency(counts: np.ndarray) -> np.ndarray | None:
    """The log of `counts` [K] over the largest, or None unless that one dominates."""
    *others, most = np.sort(counts)
    if not others:
        return None
    needed = max(LEAST_COUNT, LEAST_SHARE * counts.sum(), LEAST_RATIO * np.mean(others))
    return np.log(counts / most) if most > needed else None


def asked_about(evidence: Evidence) -> np.ndarray:
    """Not through rulings, which come with a stated error rate: a reviewer picks their images."""
    asked = np.array([source.error_rate is None for source in evidence.all_sources()], dtype=bool)
    rows = [answers.images[asked[answers.source]].ravel() for answers in evidence.answers]
    return np.concatenate([np.zeros(0, dtype=np.int64), *rows])
