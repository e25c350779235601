"""The cache of backbone features, which lets a quick round skip the backbone."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Sum

from annotator.core.arrays import DamagedFile, new_name, read_arrays, write_arrays
from annotator.core.ids import id_array
from annotator.images.faults import faulty_ids
from annotator.jobs.queueing import enqueue
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.rounds.job_kinds import EMBEDDING
from annotator.rounds.listing import RowOf, list_images
from annotator.rounds.models import Body, FeaturesForTest, FeatureShard
from training.lazy import LazyRows, Rows

logger = logging.getLogger(__name__)


MOST_BYTES_HELD = 500_000_000  # More features than this stay in their files until they are needed.


@dataclass(frozen=True, eq=False)
class Features:
    """Rows in the order that they were embedded, so new ones only ever come at the end."""

    files: tuple[str, ...]
    image_ids: np.ndarray  # [N]
    matrix: Rows  # [N, D]
    # [2, N] each row's place in `files`, and its row there.
    places: np.ndarray = field(default_factory=lambda: np.empty((2, 0), np.int64))

    @cached_property
    def _row_of(self) -> RowOf:
        return RowOf(self.image_ids)

    def rows(self, image_ids: Iterable[int]) -> np.ndarray:
        """Each image's row, or -1 if it is not embedded yet."""
        return self._row_of.many(image_ids)

    def of(self, image_ids: Iterable[int]) -> np.ndarray:
        return self.lazily(image_ids)[:]

    def lazily(self, image_ids: Iterable[int]) -> LazyRows:
        rows = self.rows(image_ids)
        if (rows < 0).any():
            raise LookupError("Some of these images are not embedded yet.")
        return LazyRows((len(rows), self.matrix.shape[1]), lambda some: self.matrix[rows[some]])

    def among(self, image_ids: np.ndarray) -> "Features":
        kept = self.image_ids[np.isin(self.image_ids, image_ids)]
        return Features(self.files, kept, self.lazily(kept))


NO_FEATURES = Features((), np.empty(0, np.int64), np.empty((0, 0), np.float32))
# By whether the body is trained: a trained one works beside the one that reads text.
_last_loaded: dict[bool, Features] = {}


@transaction.atomic
def active_body(project: Project) -> Body:
    """The body in use. Another backbone or image size brings back its last body, or a new one."""
    lock_tally(project)
    source, size = Project.objects.values_list("body", "image_size").get(pk=project.pk)
    active = project.bodies.filter(active=True)
    if body := active.filter(source=source, image_size=size).first():
        return body
    # Where none was active, the last one was damaged, and must not come back.
    if active.update(active=False):
        earlier = project.bodies.filter(source=source, image_size=size).stored()
        if body := earlier.order_by("pk").last():
            body.active, body.kept_until = True, None
            body.save(update_fields=["active", "kept_until"])
            # It may lack no image, but this also ends the last body's failure and its notice.
            enqueue(EMBEDDING, project)
            return body
    return Body.objects.create(project=project, source=source, image_size=size, active=True)


@transaction.atomic
def hand_over(present: Body, successor: Body) -> bool:
    """Make the successor the project's body, unless the present one has lost its place already."""
    project = present.project
    lock_tally(project)
    if active_body(project) != present:
        return False
    project.bodies.update(active=False)
    project.bodies.filter(pk=successor.pk).update(active=True, kept_until=None)
    chosen = {"body": successor.source, "image_size": successor.image_size}
    Project.objects.filter(pk=project.pk).update(**chosen)
    return True


def reading_body(body: Body) -> Body | None:
    """The body whose features can be compared with text: this one, or the one it was trained from.

    Training turns the image tower away from the text tower, so a trained body cannot serve.
    """
    if not body.trained:
        return body if body.reader_folder else None
    alike = body.project.bodies.filter(source=body.source, image_size=body.image_size)
    return alike.filter(trained=False).exclude(reader_folder="").order_by("pk").last()


def embedded_count(body: Body) -> int:
    return body.shards.aggregate(count=Sum("image_count", default=0))["count"]


def add_features(body: Body, image_ids: Iterable[int], matrix: np.ndarray) -> None:
    name = f"{new_name(body.project_id, 'features')}.safetensors"
    ids = id_array(image_ids)
    write_arrays(name, {"image_ids": ids, "matrix": matrix})
    FeatureShard.objects.create(body=body, file=name, image_count=len(ids))


def drop_shard(shard: FeatureShard | FeaturesForTest) -> None:
    name = shard.file
    shard.delete()
    transaction.on_commit(lambda: default_storage.delete(name))


def load_features(body: Body) -> Features:
    """Reads only the shards that this process has not seen."""
    shards = list(body.shards.order_by("id").values_list("file", "image_count"))
    files, known = tuple(file for file, _ in shards), _last_loaded.get(body.trained, NO_FEATURES)
    if files[: len(known.files)] != known.files:
        known = NO_FEATURES
    if len(files) > len(known.files):
        known = _followed(known, files[len(known.files) :], sum(count for _, count in shards))
    _last_loaded[body.trained] = known
    return known


def _followed(known: Features, files: tuple[str, ...], total: int) -> Features:
    names, ids, places, width = list(known.files), [known.image_ids], [known.places], 0
    held = [known.matrix] if known.files else []
    for file in files:
        with suppress(DamagedFile):
            arrays = _read_shard(file)
            count, width = arrays["matrix"].shape
            places.append(np.stack([np.full(count, len(names)), np.arange(count)]))
            names.append(file)
            ids.append(arrays["image_ids"])
            held += [arrays["matrix"]] if 4 * total * width <= MOST_BYTES_HELD else []
    if len(ids) == 1:
        return known
    image_ids = np.concatenate(ids)
    # Two workers embed the same image when one was wrongly taken for dead. The first counts.
    first = np.sort(np.unique(image_ids, return_index=True)[1])
    at = np.hstack(places)[:, first]
    matrix: Rows = LazyRows((len(first), width), partial(_read_rows, names, at, width))
    if 4 * total * width <= MOST_BYTES_HELD:
        matrix = np.concatenate(held)
        matrix = matrix[first] if len(first) < len(image_ids) else matrix
    return Features(tuple(names), image_ids[first], matrix, at)


def _read_rows(files: list[str], places: np.ndarray, width: int, rows: np.ndarray) -> np.ndarray:
    found, (shards, within) = np.empty((len(rows), width), np.float32), places[:, rows]
    order = np.argsort(shards, kind="stable")
    for part in np.split(order, np.flatnonzero(np.diff(shards[order])) + 1) if len(rows) else ():
        found[part] = _recent_shard(files[shards[part[0]]])["matrix"][within[part]]
    return found


def _read_shard(file: str) -> dict[str, np.ndarray]:
    try:
        return read_arrays(file)
    except DamagedFile:
        logger.warning("%s is missing or damaged; its images will be embedded again", file)
        for shard in FeatureShard.objects.filter(file=file):
            enqueue(EMBEDDING, shard.body.project)
            drop_shard(shard)
        raise


_recent_shard = lru_cache(maxsize=1)(_read_shard)  # Rows are mostly read in order.


def unembedded_ids(body: Body) -> np.ndarray:
    """The project's images that have no features from this body, and could have."""
    image_ids = list_images(body.project).ids
    unreadable = Body.objects.values_list("unreadable_ids", flat=True).get(pk=body.pk)
    out_of_reach = id_array([*unreadable, *faulty_ids(body.project)])
    return np.setdiff1d(image_ids[load_features(body).rows(image_ids) < 0], out_of_reach)
