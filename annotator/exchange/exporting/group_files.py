"""Writes each image's group, and each image's embedding."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from annotator.core.errors import Refusal
from annotator.core.frozen import frozen_reads
from annotator.exchange.anonymous import Progress
from annotator.exchange.exporting.croissant import write_croissant
from annotator.exchange.exporting.files import ROW_GROUP, Columns, with_clips, write_table
from annotator.images.bulk import all_paths
from annotator.knowledge.grouping import load_groups, required_groups
from annotator.predictions.serving import serves_groups
from annotator.projects.models import Project
from annotator.rounds.features import load_features
from annotator.rounds.grouping.storing import space_of
from annotator.rounds.models import Body
from annotator.rounds.versions import load_model, serving_version
from training.learning.arrays import unit

GROUPS_TABLE = "groups.csv"
EMBEDDINGS_TABLE = "embeddings.parquet"
COLUMNS: Columns = {"path": str, "group": int, "name": str, "source": str, "confidence": float}


def _paths(project: Project) -> tuple[list[tuple[str, int]], dict[int, str]]:
    """Every path with its image's id, and each image's hash, without the excluded images."""
    hashes = dict(project.images.filter(excluded=False).values_list("id", "sha256").iterator())
    return sorted((path, pk) for path, pk in all_paths(project) if pk in hashes), hashes


def write_groups(project: Project, folder: Path) -> dict[str, Any]:
    """Returns what the manifest says."""
    with frozen_reads():
        known, (paths, hashes) = required_groups(project), _paths(project)
    members = {pk: known.of(pk) for pk in hashes}
    rows = ((path, *members[pk]) for path, pk in paths)
    columns, cells = with_clips(COLUMNS, rows, paths)
    write_table(folder / GROUPS_TABLE, columns, cells)
    write_croissant(folder / GROUPS_TABLE, columns, f"{project.slug}-groups")
    counts = Counter(member.source or "without_group" for member in members.values())
    groups = len({member.group for member in members.values()} - {None})
    return {"table": GROUPS_TABLE, "counts": {"images": len(members), "groups": groups, **counts}}


def write_embeddings(project: Project, folder: Path, progress: Progress) -> dict[str, Any]:
    """Returns what the manifest says. Images that the body has yet to reach are left out."""
    import pyarrow  # large, and seldom needed
    import pyarrow.parquet

    with frozen_reads():
        (body, embed, origin), (paths, hashes) = _embedding(project), _paths(project)
    features = load_features(body) if body else None
    rows = features.rows(pk for _, pk in paths) if features else np.zeros(0)
    if not (body and features and (rows >= 0).any()):
        raise Refusal(
            f"No image of {project.name} has been looked at yet. "
            f"Wait for that, or run `samekind train {project.slug}`."
        )
    paths = [path for path, row in zip(paths, rows, strict=True) if row >= 0]
    width = embed(features.of([paths[0][1]])).shape[1]
    vector = pyarrow.list_(pyarrow.float32(), width)
    schema = pyarrow.schema({"path": "string", "sha256": "string", "embedding": vector})
    with pyarrow.parquet.ParquetWriter(folder / EMBEDDINGS_TABLE, schema) as writer:
        for start in range(0, len(paths), ROW_GROUP):
            progress(start, len(paths))
            names, ids = zip(*paths[start : start + ROW_GROUP], strict=True)
            values = embed(features.of(ids).astype(np.float32)).ravel()
            vectors = pyarrow.FixedSizeListArray.from_arrays(values, width)
            writer.write_table(
                pyarrow.table([names, [hashes[pk] for pk in ids], vectors], schema=schema)
            )
    written = len({pk for _, pk in paths})
    counts = {"images": written, "not_embedded": len(hashes) - written}
    return {"table": EMBEDDINGS_TABLE, "counts": counts, "body": body.source, "embedding": origin}


def _embedding(project: Project) -> tuple[Body | None, Callable[[np.ndarray], np.ndarray], str]:
    """The one that the exported model gives, or while there is none the body's own."""
    if serves_groups(project):
        known = load_groups(project)
        if known and (body := project.bodies.filter(pk=known.stored.body_id).first()):
            return body, space_of(known).embed, "groups"
    elif version := serving_version(project):
        return version.body, load_model(version).project, f"model {version.number}"
    return project.bodies.filter(active=True).first(), unit, "body"
