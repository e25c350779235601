"""Looking for classes that have no example yet."""

from collections.abc import Iterator, Sequence

import numpy as np

from training.learning import Fit
from training.learning.arrays import unit
from training.learning.neighbours import most_similar
from training.planning.history import History

MOST_SEEN = 1500
MOST_WEIGHED = 10_000
MOST_CANDIDATES = 4000
LEAST_PATIENCE = 10
PAIR_PATIENCE = 300
LEAST_EXPLORING = 0.05
GIVE_UP = 12  # in multiples of the patience


def novel_images(
    fit: Fit, history: History, owned: Sequence[int], rng: np.random.Generator
) -> Iterator[int]:
    """Images that may show a new class: unlike any placed so far, yet typical of something.

    The owner's references come first, then images that the answers set apart from the likeliest
    classes. With no answers at all, this is a spread of typical images.
    """
    wanted = history.open & history.free & (history.placed < 0)
    rows = np.flatnonzero(wanted)
    if not len(rows):
        return
    novelty = fit.chances.of_unknown()[rows]
    surprise = np.clip(novelty / max(np.median(novelty), 1e-6), 0.1, 10) ** 0.5
    weight = surprise * (0.3 + fit.pool.typicality[rows]) * 0.3 ** history.times_unanswered[rows]
    weight *= np.where(np.isin(rows, np.asarray(owned, dtype=np.int64)), 100, 1)
    weight *= 1 + 2 * np.minimum(_denials(fit, history)[rows], 2)
    if len(rows) > MOST_WEIGHED:  # A sample by weight, as the likeliest alone may all be alike.
        drawn = np.argpartition(rng.exponential(size=len(rows)) / (weight + 1e-20), MOST_WEIGHED)
        rows, weight = rows[drawn[:MOST_WEIGHED]], weight[drawn[:MOST_WEIGHED]]
    points = _smoothed(fit, rows)
    distance = np.ones(len(rows), dtype=np.float32)
    if len(placed := rng.permutation(np.flatnonzero(history.placed >= 0))[:MOST_SEEN]):
        seen = _smoothed(fit, placed)
        distance -= np.einsum("ij,ij->i", points, seen[most_similar(points, seen, 1)[:, 0]])
    kept = np.argsort(-weight * distance)[:MOST_CANDIDATES]
    rows, points, weight, distance = rows[kept], points[kept], weight[kept], distance[kept]
    for _ in range(len(rows)):
        place = int(np.argmax(weight * np.maximum(distance, 1e-3)))
        yield int(rows[place])
        weight[place] = 0
        distance = np.minimum(distance, 1 - points @ points[place])


def _smoothed(fit: Fit, rows: np.ndarray) -> np.ndarray:
    # Averaged with its neighbours, a lone oddity looks ordinary but a small cluster does not.
    near = (fit.pool.graph[rows] @ fit.pool.points)[:, : fit.pool.sketch.shape[1]]
    return unit(fit.pool.sketch[rows] + 2 * near)


def discovery_share(fit: Fit) -> float:
    """The share of questions to spend on looking: it falls as labels stop finding new classes."""
    classes = fit.evidence.labels()[:, 1]
    last_find = np.unique(classes, return_index=True)[1].max(initial=-1)
    drought = (len(classes) - 1 - last_find) / max(LEAST_PATIENCE, fit.class_count / 4)
    return float(1 / (1 + drought**2)) if drought < GIVE_UP else 0.0


def novelty_share(fit: Fit) -> float:
    """The share of comparisons to spend on novel images: high while they keep founding classes."""
    images = fit.evidence.pairs().images
    mentioned, first_mention = np.unique(images, return_index=True)
    founded = first_mention[np.isin(mentioned, fit.anchors)] // 2
    if not len(founded):
        return LEAST_EXPLORING if fit.known.any() else 1.0
    drought = (len(images) - founded.max()) / PAIR_PATIENCE
    return float(max(0.5 / (1 + drought**2), LEAST_EXPLORING))


def _denials(fit: Fit, history: History) -> np.ndarray:
    """[N] how often each image was said to differ from a member of a known class."""
    pairs = fit.evidence.pairs()
    different = pairs.images[~pairs.same]
    denied = different[history.placed[different[:, ::-1]] >= 0]
    return np.bincount(denied, minlength=len(fit.pool))
