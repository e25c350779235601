"""Validation answers: asked without the model, so that they can judge between models."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from annotator.images.models import ImageRole
from annotator.knowledge.consensus import known_labels
from annotator.knowledge.statements import in_force
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim
from annotator.rounds.features import Features
from training.learning.model import QuickModel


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
    statements = in_force(project).filter(
        claim__in=PAIR_CLAIMS,
        image__role=ImageRole.VALIDATION,
        other__role=ImageRole.VALIDATION,
        image__excluded=False,
        other__excluded=False,
    )
    labels = known_labels(project, ImageRole.VALIDATION)
    pairs = {(a, b): labels[a] == labels[b] for a, b in _implied_pairs(labels)}
    for a, b, claim in statements.order_by("id").values_list("image_id", "other_id", "claim"):
        pairs[min(a, b), max(a, b)] = claim == Claim.SAME
    return ValidationAnswers([(a, b, same) for (a, b), same in pairs.items()], labels)


def _implied_pairs(labels: dict[int, int]) -> list[tuple[int, int]]:
    """Each image with the next of all, and with the next of its class. Id order is random."""
    members = defaultdict(list)
    for image_id in sorted(labels):
        members[labels[image_id]].append(image_id)
    return [pair for chain in (sorted(labels), *members.values()) for pair in pairwise(chain)]


def score_on_validation(
    model: QuickModel, features: Features, answers: ValidationAnswers
) -> ValidationScore:
    """Answers about images that `features` lacks are left out."""
    embedded = set(features.image_ids.tolist())
    pairs = [pair for pair in answers.pairs if pair[0] in embedded and pair[1] in embedded]
    pair_accuracy = None
    first, second, same = np.array(pairs, np.int64).reshape(-1, 3).T
    if same.any() and not same.all():
        right = (model.same_probability(features.of(first), features.of(second)) > 0.5) == same
        pair_accuracy = float(right[same == 1].mean() + right[same == 0].mean()) / 2
    return ValidationScore(len(pairs), pair_accuracy)
