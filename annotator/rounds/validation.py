"""Validation answers: asked without the model, so that they can judge between models."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from django.db.models import Q

from annotator.images.models import ImageRole
from annotator.knowledge.consensus import UNLED_OR_RULED, agreed_pairs, known_labels
from annotator.knowledge.statements import read_votes
from annotator.projects.models import Project
from annotator.rounds.pools import KeptPool
from training.learning import Fit

MOST_CELLS = 5_000_000  # pairs times classes; beyond it, a sample of the pairs is scored


@dataclass(frozen=True)
class ValidationAnswers:
    # (image id, image id, same): those answered, and a linear number that the labels imply.
    pairs: list[tuple[int, int, bool]]
    labels: dict[int, int]


@dataclass(frozen=True)
class ValidationScore:
    pair_count: int
    # The mean of the accuracies on "same" and on "different", so that one fixed reply scores 0.5.
    pair_accuracy: float | None


def validation_answers(project: Project) -> ValidationAnswers:
    labels = known_labels(project, ImageRole.VALIDATION)
    pairs = {(a, b): labels[a] == labels[b] for a, b in _implied_pairs(labels)}
    held_out = project.images.filter(role=ImageRole.VALIDATION).values("id")
    said = read_votes(
        project, UNLED_OR_RULED & Q(image__in=held_out, other__role=ImageRole.VALIDATION)
    )
    agreed = agreed_pairs(said)
    ends = np.sort(said.image_ids[[agreed.first, agreed.second]], axis=0).tolist()
    pairs.update(zip(zip(*ends, strict=True), agreed.same.tolist(), strict=True))
    return ValidationAnswers([(a, b, same) for (a, b), same in pairs.items()], labels)


def _implied_pairs(labels: dict[int, int]) -> list[tuple[int, int]]:
    """Each image with the next of all, and with the next of its class. Id order is random."""
    members = defaultdict(list)
    for image_id in sorted(labels):
        members[labels[image_id]].append(image_id)
    return [pair for chain in (sorted(labels), *members.values()) for pair in pairwise(chain)]


def score_on_validation(fit: Fit, kept: KeptPool, answers: ValidationAnswers) -> ValidationScore:
    """Answers about images that are not embedded are left out."""
    pairs = np.array(answers.pairs, np.int64).reshape(-1, 3)
    pairs = pairs[(kept.other_rows.many(pairs[:, :2]) >= 0).all(axis=1)]
    pairs = pairs[:: len(pairs) * len(fit.known) // MOST_CELLS + 1]
    pair_accuracy = None
    first, second, same = pairs.T
    if same.any() and not same.all():
        ends = (fit.head.project(kept.points_of(ids)) for ids in (first, second))
        right = (fit.model.same_when_projected(*ends) > 0.5) == same
        pair_accuracy = float(right[same == 1].mean() + right[same == 0].mean()) / 2
    return ValidationScore(len(pairs), pair_accuracy)
