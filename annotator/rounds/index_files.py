"""Storing a large pool with its index, beside the features that it can be made from again.

No row names these files, and no backup holds them. Each copy is written to a new folder, its
header last, and whatever cannot be read whole is passed over and later deleted.
"""

import logging
from contextlib import suppress
from dataclasses import fields
from typing import NamedTuple
from uuid import uuid4

import numpy as np
from django.core.files.storage import default_storage

from annotator.core import filestore
from annotator.core.arrays import DamagedFile, read_arrays, write_arrays
from annotator.rounds.models import Body
from training.learning.feature_map import FeatureMap
from training.learning.index import NeighbourIndex
from training.learning.pool import Pool

logger = logging.getLogger(__name__)

HEADER, INDEX = "pool.safetensors", "index.safetensors"
ROWS_A_FILE = 100_000


class Snapshot(NamedTuple):
    pool: Pool
    image_ids: np.ndarray
    other_points: np.ndarray
    other_ids: np.ndarray
    indexed_ids: np.ndarray
    lineage: str


def as_array(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(), np.uint8)


def snapshot_exists(folder: str) -> bool:
    return bool(folder) and default_storage.exists(f"{folder}/{HEADER}")


def write_snapshot(body: Body, snapshot: Snapshot) -> str:
    """Returns its folder, which is missing if the disk is full: a round does not need it."""
    pool, folder = snapshot.pool, f"{body.index_folder}/{uuid4().hex}"
    assert pool.index is not None and pool.indexed_rows is not None
    header = {each.name: getattr(pool.feature_map, each.name) for each in fields(FeatureMap)}
    header |= {name: getattr(snapshot, name) for name in ("image_ids", "other_ids", "indexed_ids")}
    header |= {name: getattr(pool, name) for name in ("neighbours", "cosines", "indexed_rows")}
    header |= {"lineage": as_array(snapshot.lineage), "built_size": np.array([pool.built_size])}
    header["body"] = as_array(body.created_at.isoformat())
    try:
        for name, points in (("points", pool.points), ("others", snapshot.other_points)):
            for start in range(0, len(points), ROWS_A_FILE):
                part = points[start : start + ROWS_A_FILE].astype(np.float16)
                write_arrays(f"{folder}/{name}-{start}.safetensors", {"points": part})
        write_arrays(f"{folder}/{INDEX}", {"index": pool.index.to_array()})
        write_arrays(f"{folder}/{HEADER}", header)
    except OSError as error:
        logger.warning("The neighbour index could not be stored: %s", error)
        filestore.delete_folder(folder)
        return folder
    for older in set(filestore.listing(body.index_folder)[0]) - {folder}:
        filestore.delete_folder(older)
    return folder


def read_snapshot(body: Body) -> tuple[str, Snapshot] | None:
    """With its folder."""
    for folder in filestore.listing(body.index_folder)[0]:
        with suppress(DamagedFile):
            header = read_arrays(f"{folder}/{HEADER}")
            # A restored database may give another body the same number.
            if header["body"].tobytes().decode() == body.created_at.isoformat():
                return folder, _snapshot(folder, header)
    return None


def _snapshot(folder: str, header: dict[str, np.ndarray]) -> Snapshot:
    feature_map = FeatureMap(**{each.name: header[each.name] for each in fields(FeatureMap)})
    ids, other_ids, width = header["image_ids"], header["other_ids"], len(feature_map.offset)

    def points(name: str, count: int) -> np.ndarray:
        whole = np.empty((count, width), dtype=np.float32)
        for start in range(0, count, ROWS_A_FILE):
            part = read_arrays(f"{folder}/{name}-{start}.safetensors")["points"]
            whole[start : start + ROWS_A_FILE] = part
        return whole

    try:
        index = NeighbourIndex.from_array(read_arrays(f"{folder}/{INDEX}")["index"])
    except (RuntimeError, ValueError) as error:  # Another release of USearch wrote it.
        raise DamagedFile(str(error)) from error
    links, size = (header["neighbours"], header["cosines"]), int(header["built_size"][0])
    pool = Pool(
        feature_map, points("points", len(ids)), *links, size, index, header["indexed_rows"]
    )
    others, lineage = points("others", len(other_ids)), header["lineage"].tobytes().decode()
    return Snapshot(pool, ids, others, other_ids, header["indexed_ids"], lineage)
