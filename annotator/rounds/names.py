"""What class names, from phrases that a worker has read, and categories say of each image."""

import zlib

import numpy as np

from annotator.projects.models import Project
from annotator.rounds.categories import category_hints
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
    """[N, K] for `Evidence.hints`, or None where no name is read and no category counts."""
    hints, _ = lazy_hints(body, class_ids, image_ids)
    return None if hints is None else hints[:]


def lazy_hints(
    body: Body, class_ids: list[int], image_ids: np.ndarray
) -> tuple[LazyRows | None, np.ndarray]:
    """`name_hints` for rows on demand, and [K] a checksum of what speaks of each class, or 0."""
    names, of_names = _from_names(body, class_ids, image_ids)
    categories, of_categories = category_hints(body.project, class_ids, image_ids)
    if names is None or categories is None:
        return (categories if names is None else names), of_names ^ of_categories
    # The names' scores have no natural zero, so a class that they lack stays without an opinion.
    both = LazyRows(names.shape, lambda rows: names[rows] + np.nan_to_num(categories[rows]))
    return both, of_names ^ of_categories


def _from_names(
    body: Body, class_ids: list[int], image_ids: np.ndarray
) -> tuple[LazyRows | None, np.ndarray]:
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
