"""What the class names say of each image, from phrases that a worker has read. No torch."""

import numpy as np

from annotator.projects.models import Project
from annotator.rounds.features import load_features, reading_body
from annotator.rounds.models import Body
from training.evidence.hints import caption, likeness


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
    if not (reader := reading_body(body)):
        return None
    captions, phrases = (
        class_captions(body.project),
        dict(reader.phrases.values_list("text", "vector")),
    )
    found = [phrases.get(captions.get(class_id, "")) for class_id in class_ids]
    columns = [column for column, vector in enumerate(found) if vector is not None]
    features = load_features(reader)
    rows = features.rows(image_ids)
    if not columns or not (rows >= 0).any():
        return None
    vectors = np.stack([np.frombuffer(vector, "<f4") for vector in found if vector is not None])
    hints = np.full((len(image_ids), len(class_ids)), np.nan, np.float32)
    hints[np.ix_(np.flatnonzero(rows >= 0), np.array(columns))] = likeness(
        features.matrix, vectors
    )[rows[rows >= 0]]
    return hints
