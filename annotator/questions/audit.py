"""Which audit image to ask about next."""

from annotator.images.bulk import in_parts
from annotator.images.models import Image, ImageRole
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import QuestionKind
from annotator.questions.models import Claim, Outcome, QuestionState, Reason, Statement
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
    excluded = set(access.project.excluded_people.values_list("user_id", flat=True))
    statements = Statement.objects.filter(
        image_id__in=image_ids, other=None, overruled_by=None, answer__retracted_at=None
    ).exclude(answer__reason=Reason.RULING)  # A ruling may follow the model's guess.
    settled = set()
    for image_id, claim, class_ids, author in statements.values_list(
        "image_id", "claim", "class_ids", "answer__author"
    ):
        if class_ids and not any(class_id in classes for class_id in class_ids):
            continue  # Its class has been removed.
        final = claim == Claim.UNUSABLE or (claim == Claim.ONE_OF and len(class_ids) == 1)
        if author == access.user.pk or (final and author not in excluded):
            settled.add(image_id)
    return settled


def _held_or_passed(access: Access, image_ids: list[int]) -> set[int]:
    questions = access.project.questions.filter(key__in=list(map(str, image_ids)))
    rows = questions.values_list(
        "key", "state", "answers__author", "answers__outcome", "answers__retracted_at"
    )
    passes = (Outcome.SKIPPED, Outcome.UNSURE)
    return {
        int(key)
        for key, state, author, outcome, retracted_at in rows
        if state == QuestionState.LEASED
        or (author == access.user.pk and outcome in passes and not retracted_at)
    }
