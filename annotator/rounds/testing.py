"""Running model versions on the test images. Nothing that fits or chooses a model reads this."""

import hashlib
import logging
import zlib
from functools import lru_cache

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.core.arrays import DamagedFile, new_name, read_arrays, write_arrays
from annotator.core.ids import id_array
from annotator.images.faults import faulty_ids
from annotator.images.models import images_for_test
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.rounds.features import drop_shard
from annotator.rounds.models import AuditRoster, Body, ModelVersion, OutputsForTest
from annotator.rounds.versions import load_model, pack_outputs

logger = logging.getLogger(__name__)


def ids_for_test(project: Project) -> np.ndarray:
    return id_array(images_for_test(project).order_by("id").values_list("id", flat=True))


def add_test_features(body: Body, image_ids: list[int], matrix: np.ndarray) -> None:
    name = f"{new_name(body.project_id, 'features')}.safetensors"
    write_arrays(name, {"image_ids": id_array(image_ids), "matrix": matrix})
    with transaction.atomic():
        lock_tally(body.project)
        # The test set may have been removed meanwhile.
        if kept := images_for_test(body.project).filter(pk__in=image_ids[:500]).exists():
            body.test_shards.create(file=name, image_count=len(image_ids))
    if not kept:
        default_storage.delete(name)


@lru_cache(maxsize=1)
def _read(files: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    shards = [read_arrays(file) for file in files]
    image_ids = np.concatenate([shard["image_ids"] for shard in shards])
    return image_ids, np.concatenate([shard["matrix"] for shard in shards])


def _features(body: Body) -> tuple[np.ndarray, np.ndarray]:
    """Image ids [n], and their features [n, D]. After any damage, all are embedded again."""
    shards = list(body.test_shards.order_by("id"))
    try:
        if shards:
            return _read(tuple(shard.file for shard in shards))
    except DamagedFile:
        for shard in shards:
            drop_shard(shard)
    return id_array([]), np.empty((0, 0), np.float32)


def unembedded_test_ids(body: Body) -> np.ndarray:
    unreadable = Body.objects.values_list("unreadable_ids", flat=True).get(pk=body.pk)
    done = np.append(_features(body)[0], id_array([*unreadable, *faulty_ids(body.project)]))
    return np.setdiff1d(ids_for_test(body.project), done)


def run_on_test_images(body: Body, versions: list[ModelVersion]) -> bool:
    """False, and nothing is done, while the body has test images left to embed."""
    project = body.project
    if len(unembedded_test_ids(body)):
        return False
    embedded, matrix = _features(body)
    image_ids, rows, _ = np.intersect1d(embedded, ids_for_test(project), return_indices=True)
    if not len(image_ids):
        return True
    packed = image_ids.astype("<i8").tobytes()
    digest = hashlib.sha256(packed).hexdigest()
    done = OutputsForTest.objects.filter(version__body=body, roster__digest=digest)
    skipped = set(done.filter(version__in=versions).values_list("version", flat=True))
    for version in versions:
        if version.pk in skipped or not version.class_ids:
            continue
        try:
            outputs = load_model(version).probabilities(matrix).argmax(axis=1)[rows]
        except DamagedFile as error:  # Pruned a moment ago, most likely.
            logger.info("Version %s is not tested: %s", version.number, error)
            continue
        with transaction.atomic():
            lock_tally(project)
            roster, _ = AuditRoster.objects.get_or_create(
                project=project, digest=digest, defaults={"image_ids": packed}
            )
            fields = {"roster": roster, "outputs": pack_outputs(outputs)}
            OutputsForTest.objects.update_or_create(version=version, defaults=fields)
    return True


def predictions_for_test(version: ModelVersion) -> tuple[np.ndarray, np.ndarray] | None:
    """Sorted test image ids, and the class id that the version gave each (-1 for none)."""
    if (tested := getattr(version, "test_outputs", None)) is None:
        return None
    outputs = np.frombuffer(zlib.decompress(tested.outputs), "<i4")
    image_ids = np.frombuffer(tested.roster.image_ids, "<i8")
    return image_ids, np.array([*version.class_ids, -1])[outputs]
