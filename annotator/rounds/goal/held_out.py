"""What is believed of the audit and validation images. Their answers teach nothing else."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from django.db.models import Q

from annotator.images.models import ImageRole
from annotator.knowledge.statements import in_force
from annotator.projects.classes import current_class_ids
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason
from annotator.rounds.candidates import Candidate
from annotator.rounds.listing import ROLES
from training.constants import RULING_ERROR, UNJUDGED_ERROR
from training.goal.survey import Beliefs, HeldOut, Word


@dataclass(frozen=True, eq=False)
class HeldOutImages:
    image_ids: np.ndarray
    beliefs: Beliefs


# Publishing and planning both ask.
_found: WeakKeyDictionary[Candidate, HeldOutImages] = WeakKeyDictionary()


def works_to_goal(candidate: Candidate) -> bool:
    """Until some class is known, the usual planner has all the work to do."""
    fit = candidate.fit
    return candidate.project.has_goal and bool(fit.known[: fit.class_count].any())


def held_out_images(candidate: Candidate) -> HeldOutImages:
    if candidate not in _found:
        images = candidate.images
        image_ids = images.ids[(images.roles != ROLES.index(ImageRole.POOL)) & ~images.excluded]
        image_ids = image_ids[candidate.features.rows(image_ids) >= 0]
        held_out = HeldOut(candidate.features.of(image_ids), _words(candidate, image_ids))
        _found[candidate] = HeldOutImages(image_ids, held_out.beliefs(candidate.fit))
    return _found[candidate]


def _words(candidate: Candidate, image_ids: np.ndarray) -> list[Word]:
    project, training_set, labels = candidate.project, candidate.training_set, candidate.fit.label
    rows = {pk: len(labels) + place for place, pk in enumerate(image_ids.tolist())}
    columns = {class_id: column for column, class_id in enumerate(training_set.class_ids)}
    today = current_class_ids(project)
    held = project.images.exclude(role=ImageRole.POOL).values("id")
    said = in_force(project).filter(Q(image__in=held) | Q(other__in=held))
    words: dict[object, Word] = {}
    for image, other, claim, class_ids, reason, noise, *who in said.order_by("id").values_list(
        *("image", "other", "claim", "class_ids", "answer__reason", "answer__origin__noise_rate"),
        *("answer__author", "answer__origin", "answer__imported_author"),
    ):
        error = RULING_ERROR if reason == Reason.RULING else noise or UNJUDGED_ERROR
        if claim in PAIR_CLAIMS:
            image, other = (image, other) if image in rows else (other, image)
            beside = training_set.row_of.get(other)
            classes = [] if beside is None or labels[beside] < 0 else [int(labels[beside])]
        else:
            classes = [columns[today[pk]] for pk in class_ids if today.get(pk) in columns]
        if classes and image in rows:
            holds = claim in (Claim.SAME, Claim.ONE_OF)
            # Only a person's latest word on a matter counts.
            matter = image, other, claim == Claim.NONE_OF and tuple(classes), *who
            words[matter] = Word(rows[image], tuple(set(classes)), holds, error, other is not None)
    return list(words.values())
