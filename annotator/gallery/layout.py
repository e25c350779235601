"""The worker's job of laying the embeddings out in two dimensions."""

import numpy as np
from sklearn.manifold import TSNE

from annotator.gallery.maps import embedded_so_far
from annotator.gallery.models import NEIGHBOURS, POINT, EmbeddingMap
from annotator.jobs.running import Run
from annotator.rounds.features import load_features
from training.learning import Pool
from training.learning.arrays import unit
from training.learning.neighbours import most_similar

LANDMARKS = 2500
ANCHORS = 5


def draw_map(run: Run) -> None:
    body, count = embedded_so_far(run.project)
    if body is None or not count:
        return
    run.progress(0, message="Finding similar images…")
    features = load_features(body)
    order = np.argsort(features.image_ids)
    rng = np.random.default_rng(run.project.seed)
    points = np.zeros(len(order), POINT)
    points["id"] = features.image_ids[order]
    if len(points) > 1:
        pool = Pool.build(features.matrix[order], rng)
        points["neighbours"] = pool.neighbours[:, :NEIGHBOURS]
        run.progress(0, message="Laying the images out…")
        points["x"], points["y"] = lay_out(unit(pool.points), rng).T
    values = {"body": body, "feature_count": count, "packed": points.tobytes()}
    EmbeddingMap.objects.update_or_create(project=run.project, defaults=values)


def lay_out(points: np.ndarray, rng: np.random.Generator, landmarks: int = LANDMARKS) -> np.ndarray:
    """[N, 2] positions within 0..1 for unit rows [N, P], of which the first are a fair sample.

    t-SNE places the first `landmarks` rows and the rest go beside their nearest landmarks, so
    that the time is linear in N.
    """
    sample = points[:landmarks]
    placed = _embed(sample, rng)
    if len(points) > len(sample):
        placed = np.concatenate([placed, _beside(points[landmarks:], sample, placed, rng)])
    return (placed - placed.min(axis=0)) / np.maximum(np.ptp(placed, axis=0), 1e-9)


def _embed(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    # t-SNE cannot start from a handful of points, or from identical ones.
    if len(points) < 5 or points.shape[1] < 2 or np.ptp(points, axis=0).max() < 1e-6:
        return rng.random((len(points), 2))
    perplexity = min(30, (len(points) - 1) / 3)
    seed = int(rng.integers(2**31))
    return TSNE(perplexity=perplexity, max_iter=500, random_state=seed).fit_transform(points)


def _beside(
    points: np.ndarray, landmarks: np.ndarray, placed: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    anchors = placed[most_similar(points, landmarks, ANCHORS)]
    # The median, as a mean of anchors in two clusters would fall in the gap between them.
    centre = np.median(anchors, axis=1)
    spread = np.median(np.abs(anchors - centre[:, None]), axis=(1, 2))
    # The jitter keeps images with the same anchors from hiding each other.
    spacing = np.median(spread)
    return centre + rng.normal(0, spacing / 2, centre.shape)
