"""The images to embed before the others."""

from itertools import chain

import numpy as np
from django.db.models import Q

from annotator.core.ids import id_array
from annotator.images.models import ImageRole
from annotator.knowledge.statements import in_force
from annotator.projects.models import Project
from annotator.questions.models import Lane
from annotator.rounds.validation import validation_answers

POOL_SAMPLE = 1000
HELD_OUT_SAMPLE = 300
MOST_JUDGED = 500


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


def comparison_sample(project: Project) -> np.ndarray:
    """A bounded choice that hardly changes as answers come, so features serve more than once."""
    answers = validation_answers(project)
    judging = [*answers.labels, *(image for pair in answers.pairs for image in pair[:2])]
    said = in_force(project).filter(image__role=ImageRole.POOL)
    said = said.filter(Q(other=None) | Q(other__role=ImageRole.POOL)).order_by("image_id")
    named = list(said.filter(other=None).values_list("image_id", flat=True)[:POOL_SAMPLE])
    paired = said.exclude(other=None).values_list("image_id", "other_id")[:POOL_SAMPLE]
    pool = project.images.filter(role=ImageRole.POOL, excluded=False).order_by("id")
    half = POOL_SAMPLE // 2
    unanswered = pool.values_list("id", flat=True)[:POOL_SAMPLE]
    teaching = chain(named[:half], *paired, named[half:], unanswered)
    return id_array(
        [*list(dict.fromkeys(judging))[:MOST_JUDGED], *list(dict.fromkeys(teaching))[:POOL_SAMPLE]]
    )


def answered_ids(project: Project) -> np.ndarray:
    pairs = project.statements.values_list("image_id", "other_id")
    return id_array({image_id for pair in pairs for image_id in pair if image_id})
