"""What the class names say of each image, from phrases that a worker has read. No torch."""

import zlib

import numpy as np

from annotator.projects.models import Project
from annotator.rounds.features import load_features, reading_body
from annotator.rounds.models import Body
from training.evidence.hints import caption, likeness
from training.lazy import LazyRows


def class_captions(project: Project) -> dict[int, str]:
    rows = project.classes.current().values_list("id", "name", "description")
    return {class_id: caption(name, description) for class_id, name, description in rows}


def unread_names(body: Body) -> list[str]:
    if not (reader := reading_body(body)):
        return []
    read = reader.phrases.values_list("text", flat=True)
    return sorted(set(class_captions(body.project).values()).difference(read))


def name_hints(body: Body, class_ids: list[int], image_ids: np.ndarray) -> np.ndarray | None:
    """[N, K] for `Evidence.hints`, or None where the body has read no name."""
    hints, _ = lazy_hints(body, class_ids, image_ids)
    return None if hints is None else hints[:]


def lazy_hints(
    body: Body, class_ids: list[int], image_ids: np.ndarray
) -> tuple[LazyRows | None, np.ndarray]:
    """`name_hints` for rows on demand, and [K] a checksum of each name as it was read, or 0."""
    checksums = np.zeros(len(class_ids), np.int64)
    if not (reader := reading_body(body)):
        return None, checksums
    captions = class_captions(body.project)
    phrases = dict(reader.phrases.values_list("text", "vector"))
    found = [phrases.get(captions.get(class_id, "")) for class_id in class_ids]
    columns = np.flatnonzero([vector is not None for vector in found])
    features = load_features(reader)
    rows = features.rows(image_ids)
    if not len(columns) or not (rows >= 0).any():
        return None, checksums
    vectors = np.stack([np.frombuffer(vector, "<f4") for vector in found if vector is not None])
    checksums[columns] = [zlib.crc32(vector.data) for vector in vectors]

    def read(some: np.ndarray) -> np.ndarray:
        scores = likeness(features.matrix[rows[some].clip(0)], vectors)
        scores[rows[some] < 0] = np.nan
        if len(columns) == len(class_ids):
            return scores
        hints = np.full((len(some), len(class_ids)), np.nan, np.float32)
        hints[:, columns] = scores
        return hints

    return LazyRows((len(image_ids), len(class_ids)), read), checksums
