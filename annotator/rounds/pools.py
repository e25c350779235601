"""Each body's pool and neighbour index. They cost many rounds, so they are kept, and they grow."""

from dataclasses import dataclass, field, replace
from uuid import uuid4

import numpy as np

from annotator.core.ids import rows_in
from annotator.rounds.features import Features
from annotator.rounds.index_files import Snapshot, read_snapshot, snapshot_exists, write_snapshot
from annotator.rounds.listing import Listing, RowOf
from annotator.rounds.models import Body
from training.learning import Pool

POOLS_KEPT = 2
MOST_POINTS_KEPT = 500_000  # of other pools than the one in use, which can be read back
UNSAVED_SHARE = 0.05  # After a restart, so many new images at most have to be indexed again.


@dataclass(frozen=True, eq=False)
class KeptPool:
    pool: Pool
    rows: RowOf
    other_points: np.ndarray
    """Of the embedded images that are held out or excluded, under the pool's feature map."""
    other_rows: RowOf
    indexed_ids: np.ndarray
    """Sorted: every image that has left a trace in it."""
    lineage: str = field(default_factory=lambda: uuid4().hex)
    """It changes with the feature map."""
    folder: str = ""
    unsaved: int = 0

    def points_of(self, image_ids: np.ndarray) -> np.ndarray:
        """For images outside the pool."""
        return self.other_points[self.other_rows.many(image_ids)]


_kept: dict[object, tuple[KeptPool, object]] = {}


def pool_for(body: Body, features: Features, images: Listing) -> KeptPool | None:
    """Of the embedded pool images. None until there are two."""
    key, read_from = (body.pk, body.created_at), (images, features.files)
    kept, last_read_from = _kept.pop(key, (None, None))
    others = [other for other, (its, _) in _kept.items() if len(its.pool) <= MOST_POINTS_KEPT]
    for other in _kept.keys() - others[1 - POOLS_KEPT :]:
        del _kept[other]
    if kept is None or last_read_from != read_from:
        place = rows_in(images.ids, features.image_ids)
        present, pooled = place >= 0, np.append(images.in_pool, False)[place]
        if pooled.sum() < 2:
            return None
        wanted = features.image_ids[pooled], features.image_ids[present & ~pooled]
        kept = kept or _stored(body)
        # Nothing of an erased image may stay in the index, and it cannot be taken out.
        if kept and (rows_in(images.ids, kept.indexed_ids) < 0).any():
            kept = None
        rng = np.random.default_rng(body.project.seed)
        kept = kept and _brought_up(kept, features, *wanted, rng)
        kept = kept or _built(features, *wanted, rng)
    _kept[key] = (kept := _saved(body, kept)), read_from
    return kept


def _built(
    features: Features, ids: np.ndarray, other_ids: np.ndarray, rng: np.random.Generator
) -> KeptPool:
    pool = Pool.build(features.lazily(ids), rng)
    others = pool.feature_map.apply(features.lazily(other_ids))
    return KeptPool(pool, RowOf(ids), others, RowOf(other_ids), np.sort(np.append(ids, other_ids)))


def _brought_up(
    kept: KeptPool,
    features: Features,
    ids: np.ndarray,
    other_ids: np.ndarray,
    rng: np.random.Generator,
) -> KeptPool | None:
    """With the images that have come, and without those that have gone. None if it is outgrown."""
    pool, rows = kept.pool, kept.rows.many(ids)
    staying = np.bincount(rows[rows >= 0], minlength=len(pool)) > 0
    new_ids, unsaved = ids[rows < 0], kept.unsaved
    ordered = np.append(kept.rows.ids[staying], new_ids)
    # A small pool is soon built, and then does not depend on the order of events.
    disturbed = pool.index is None and not (staying.all() and np.array_equal(ordered, ids))
    if disturbed or pool.is_outgrown_by(len(ids)) or staying.mean() < 0.5:
        return None
    if len(new_ids) or not staying.all():
        pool = pool.keeping(staying).extended(features.lazily(ordered), rng)
        kept, unsaved = replace(kept, pool=pool, rows=RowOf(ordered)), unsaved + len(new_ids)
    if not np.array_equal(other_ids, kept.other_rows.ids):
        rows = kept.other_rows.many(other_ids)
        others = np.empty((len(rows), pool.points.shape[1]), dtype=np.float32)
        others[rows >= 0] = kept.other_points[rows[rows >= 0]]
        others[rows < 0] = pool.feature_map.apply(features.lazily(other_ids[rows < 0]))
        new_ids = np.append(new_ids, other_ids[rows < 0])
        kept = replace(kept, other_points=others, other_rows=RowOf(other_ids))
    indexed_ids = np.union1d(kept.indexed_ids, new_ids) if len(new_ids) else kept.indexed_ids
    return replace(kept, indexed_ids=indexed_ids, unsaved=unsaved)


def _stored(body: Body) -> KeptPool | None:
    if not (found := read_snapshot(body)):
        return None
    folder, (pool, ids, others, other_ids, indexed_ids, lineage) = found
    return KeptPool(pool, RowOf(ids), others, RowOf(other_ids), indexed_ids, lineage, folder)


def _saved(body: Body, kept: KeptPool) -> KeptPool:
    """A pool too small for an index is not stored."""
    recent = kept.unsaved <= UNSAVED_SHARE * len(kept.pool)
    if kept.pool.index is None or (recent and snapshot_exists(kept.folder)):
        return kept
    others = kept.other_points, kept.other_rows.ids
    snapshot = Snapshot(kept.pool, kept.rows.ids, *others, kept.indexed_ids, kept.lineage)
    return replace(kept, folder=write_snapshot(body, snapshot), unsaved=0)
