"""Which audit image to ask about next."""

from typing import Any

from django.db.models import QuerySet

from annotator.core.prepared import prepared
from annotator.images.bulk import in_parts
from annotator.images.models import Image, ImageRole
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import QuestionKind
from annotator.questions.models import (
    Claim,
    Outcome,
    Question,
    QuestionState,
    Reason,
    Statement,
    excluded_user_ids,
)
from annotator.questions.queue import Draft


def draw_audit(access: Access) -> Draft | None:
    """The first image of the audit sample that still needs a name and that this person may give.

    The sample is the audit images with the lowest ids. Ids are random, so it is uniform over
    all imports, and a later import adds its share.
    """
    project = access.project
    classes = current_class_ids(project)
    audit_images = Image.objects.filter(project=project, role=ImageRole.AUDIT, excluded=False)
    sample = audit_images.order_by("id")[: project.audit_size]
    untold = [pk for pk, truth in sample.values_list("id", "true_class") if truth not in classes]
    for image_ids in in_parts(untold):
        taken = _settled(access, image_ids, classes) | _held_or_passed(access, image_ids)
        if wanted := [image_id for image_id in image_ids if image_id not in taken]:
            return Draft(QuestionKind.LABEL, wanted[:1], Reason.AUDIT)
    return None


def _settled(access: Access, image_ids: list[int], classes: dict[int, int]) -> set[int]:
    """Images that somebody has named, or about which this person has said all that they can."""
    excluded = excluded_user_ids(access.project)
    settled = set()
    for image_id, claim, class_ids, author in _said_of(image_ids):
        if class_ids and not any(class_id in classes for class_id in class_ids):
            continue  # Its class has been removed.
        one_class = len(set(map(classes.get, class_ids))) == 1
        final = claim == Claim.UNUSABLE or (claim == Claim.ONE_OF and one_class)
        if author == access.user.pk or (final and author not in excluded):
            settled.add(image_id)
    return settled


@prepared
def _said_of(images: list[int]) -> QuerySet[Statement, tuple[Any, ...]]:
    statements = Statement.objects.filter(
        image__id__in=images, other=None, overruled_by=None, answer__retracted_at=None
    ).exclude(answer__reason=Reason.RULING)  # A ruling may follow the model's guess.
    return statements.values_list("image", "claim", "class_ids", "answer__author")


@prepared
def _questions_with(project: int, keys: list[str]) -> QuerySet[Question, tuple[Any, ...]]:
    return Question.objects.filter(project=project, key__in=keys).values_list(
        "key", "state", "answers__author", "answers__outcome", "answers__retracted_at"
    )


def _held_or_passed(access: Access, image_ids: list[int]) -> set[int]:
    rows = _questions_with(access.project.pk, list(map(str, image_ids)))
    passes = (Outcome.SKIPPED, Outcome.UNSURE)
    return {
        int(key)
        for key, state, author, outcome, retracted_at in rows
        if state == QuestionState.LEASED
        or (author == access.user.pk and outcome in passes and not retracted_at)
    }
