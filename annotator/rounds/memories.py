"""Keeping what a large project's round leaves for the next, through a restart too."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

import numpy as np
from django.core.files.storage import default_storage

from annotator.core import filestore
from annotator.core.arrays import DamagedFile, read_arrays, write_arrays
from annotator.core.ids import id_array
from annotator.rounds.evidence import TrainingSet
from annotator.rounds.index_files import as_array
from annotator.rounds.models import Body
from annotator.rounds.pools import POOLS_KEPT, KeptPool
from training.learning import Fit
from training.learning.memory import Memory

logger = logging.getLogger(__name__)

UNSAVED_CHANGE = 0.005  # A restart has to catch up with this share of the answers at most.


@dataclass(frozen=True, eq=False)
class _Kept:
    memory: Memory
    about: dict[str, np.ndarray]
    """What its rows and columns stand for."""
    file: str = ""
    changed_when_saved: float = 0


_kept: dict[object, _Kept] = {}


def recall(
    body: Body, pool: KeptPool, training_set: TrainingSet, names: np.ndarray
) -> Memory | None:
    """The last round's memory, if it still speaks of these images, classes and settings.

    `names` [K] has a number for each class's name as it was read, or 0.
    """
    stored = pool.pool.index is not None
    kept = _kept.get((body.pk, body.created_at)) or (_read(body) if stored else None)
    if kept is None or not np.array_equal(kept.about["setting"], _setting(body, pool)):
        return None
    class_ids, image_ids = kept.about["class_ids"].tolist(), kept.about["image_ids"]
    if training_set.class_ids[: len(class_ids)] != class_ids:
        return None
    # A name matters little once its class has an example, so that may wait for a fit from nothing.
    renamed = np.pad(kept.about["names"], (0, len(names) - len(class_ids))) != names
    if renamed.any() and not training_set.evidence.exemplified(len(names))[renamed].all():
        return None
    if np.array_equal(pool.rows.ids[: len(image_ids)], image_ids):
        return kept.memory
    rows = pool.rows.many(image_ids)
    in_order = np.array_equal(rows[rows >= 0], np.arange(np.sum(rows >= 0)))
    return kept.memory.keeping(rows >= 0) if in_order else None


def remember(
    body: Body, pool: KeptPool, training_set: TrainingSet, names: np.ndarray, fit: Fit
) -> None:
    last = _kept.pop(key := (body.pk, body.created_at), None)
    if (memory := fit.memory) is None:
        return
    about = {"setting": _setting(body, pool), "image_ids": pool.rows.ids, "names": names}
    about["class_ids"] = id_array(training_set.class_ids)
    file, changed = (last.file, last.changed_when_saved) if last else ("", 0.0)
    recent = file and not fit.from_nothing and memory.changed - changed < UNSAVED_CHANGE
    if pool.pool.index is not None and not (recent and default_storage.exists(file)):
        file, changed = _write(body, memory.arrays() | about), memory.changed
    _kept[key] = _Kept(memory, about, file, changed)
    for stale in list(_kept)[:-POOLS_KEPT]:
        del _kept[stale]


def _setting(body: Body, pool: KeptPool) -> np.ndarray:
    return as_array(f"{pool.lineage} {body.project.head} {body.project.allow_new_classes}")


def _write(body: Body, arrays: dict[str, np.ndarray]) -> str:
    name = f"{body.index_folder}/{uuid4().hex}.safetensors"
    try:
        write_arrays(name, arrays)
    except OSError as error:
        logger.warning("The round's memory could not be stored: %s", error)
    for older in set(filestore.listing(body.index_folder)[1]) - {name}:
        default_storage.delete(older)
    return name


def _read(body: Body) -> _Kept | None:
    for name in filestore.listing(body.index_folder)[1]:
        with suppress(DamagedFile):
            arrays = read_arrays(name)
            about = {key: arrays[key] for key in ("setting", "image_ids", "class_ids", "names")}
            memory = Memory.from_arrays(arrays)
            kept = _kept[body.pk, body.created_at] = _Kept(memory, about, name, memory.changed)
            return kept
    return None
