"""Choosing the validation questions, from pixels and chance alone."""

import numpy as np

from annotator.asking.dealing import validation_kind
from annotator.images.models import Image, ImageRole
from annotator.images.pixels import model_pixels
from annotator.knowledge.consensus import known_labels
from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import Lane, QuestionState, Reason, key_for
from annotator.questions.queue import Draft, add_questions
from annotator.rounds.features import Features

MAX_QUESTIONS = 200
QUESTIONS_AT_ONCE = 20
CANDIDATES = 100
SKETCH_SIZE = 8


def top_up_validation(project: Project, features: Features, rng: np.random.Generator) -> None:
    kind = validation_kind(project)
    lane = project.questions.filter(lane=Lane.VALIDATION, state__in=QuestionState.values)
    asked = set(lane.values_list("key", flat=True))
    if len(asked) >= MAX_QUESTIONS or lane.filter(state=QuestionState.WAITING, kind=kind).exists():
        return
    held_out = project.images.filter(role=ImageRole.VALIDATION, excluded=False, fault="")
    image_ids = np.setdiff1d(
        np.intersect1d(list(held_out.values_list("id", flat=True)), features.image_ids),
        list(known_labels(project, ImageRole.VALIDATION)),
    )
    sample = [int(each) for each in rng.permutation(image_ids)[:CANDIDATES]]
    if kind == QuestionKind.LABEL:
        candidates = [[image_id] for image_id in sample]
    else:
        candidates = _pairs(list(Image.objects.filter(pk__in=sample)), rng)
    fresh = {key: ids for ids in candidates if (key := key_for(ids)) not in asked}
    drafts = [Draft(kind, ids, Reason.VALIDATION) for ids in fresh.values()]
    add_questions(project, Lane.VALIDATION, drafts[:QUESTIONS_AT_ONCE])


def _pairs(images: list[Image], rng: np.random.Generator) -> list[list[int]]:
    """Two in three pair an image with its nearest by raw pixels.

    With many classes, random pairs alone would hardly ever be "same".
    """
    readable, pixels = model_pixels(images, SKETCH_SIZE)
    by_id = {image.pk: image for image in images}
    images = [by_id[image_id] for image_id in readable]
    if len(images) < 2:
        return []
    sketches = pixels.reshape(len(images), -1).astype(np.float32)
    pairs = []
    for position, row in enumerate(rng.permutation(len(images))):
        distances = np.abs(sketches - sketches[row]).sum(axis=1)
        if position % 3 == 2:
            distances = rng.random(len(images))
        subject = images[row].subject
        distances[[bool(subject) and other.subject == subject for other in images]] = 1e9
        distances[row] = np.inf
        pairs.append([images[row].pk, images[distances.argmin()].pk])
    return pairs
