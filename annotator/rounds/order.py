"""The images to embed before the others."""

import numpy as np

from annotator.images.models import ImageRole
from annotator.projects.models import Project
from annotator.questions.models import Lane
from annotator.rounds.ids import id_array

POOL_SAMPLE = 1000
HELD_OUT_SAMPLE = 300


def first_images(project: Project) -> np.ndarray:
    """In order: those with answers, those that measure models, then a sample of the pool."""

    def sample(role: ImageRole, count: int) -> np.ndarray:
        images = project.images.filter(role=role, excluded=False).order_by("id")  # A shuffle.
        return id_array(images.values_list("id", flat=True)[:count])

    asked = project.questions.filter(lane=Lane.VALIDATION).values_list("image_ids", flat=True)
    parts = [
        answered_ids(project),
        sample(ImageRole.AUDIT, max(project.audit_size, HELD_OUT_SAMPLE)),
        id_array(image_id for shown in asked for image_id in shown),
        sample(ImageRole.VALIDATION, HELD_OUT_SAMPLE),
        sample(ImageRole.POOL, POOL_SAMPLE),
    ]
    return id_array(dict.fromkeys(np.concatenate(parts).tolist()))


def answered_ids(project: Project) -> np.ndarray:
    pairs = project.statements.values_list("image_id", "other_id")
    return id_array({image_id for pair in pairs for image_id in pair if image_id})
