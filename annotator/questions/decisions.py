"""What owners and reviewers decide. Each act is logged, and none deletes an answer."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from annotator.core.errors import Refusal
from annotator.images.bulk import in_parts
from annotator.images.models import Image
from annotator.projects.access import Access
from annotator.projects.classes import clean_name, current_class_ids
from annotator.projects.models import ImageClass, QuestionKind
from annotator.projects.revisions import raise_revision
from annotator.questions.models import (
    PAIR_CLAIMS,
    Answer,
    Decision,
    DecisionKind,
    ExcludedPerson,
    Reason,
    Statement,
)
from annotator.questions.queue import withdraw_questions_about
from annotator.questions.recording import forget_examples, label_statement, record_answers


def _decide(access: Access, kind: DecisionKind, **details: Any) -> Decision:
    same_images = kind == DecisionKind.RULING
    raise_revision(access.project, classes_revision=1, same_images=same_images)
    return Decision.objects.create(
        project=access.project, author=access.user, kind=kind, details=details
    )


@transaction.atomic
def rename_class(access: Access, image_class: ImageClass, name: str) -> None:
    name = clean_name(name)
    _decide(access, DecisionKind.RENAME_CLASS, id=image_class.pk, old=image_class.name, new=name)
    others = access.project.classes.current().exclude(pk=image_class.pk)
    for other in others.values_list("name", flat=True):
        if other.casefold() == name.casefold():
            raise Refusal(f"There is a class called '{other}' already. Merge the two instead.")
    ImageClass.objects.filter(pk=image_class.pk).update(name=name)


@transaction.atomic
def merge_classes(access: Access, absorbed: ImageClass, kept: ImageClass) -> None:
    _decide(access, DecisionKind.MERGE_CLASSES, absorbed=absorbed.pk, kept=kept.pk)
    classes = access.project.classes
    if classes.current().filter(pk__in=[absorbed.pk, kept.pk]).count() != 2:
        raise Refusal("Choose two different classes to merge.")
    classes.filter(merged_into=absorbed).update(merged_into=kept)
    classes.filter(pk=absorbed.pk).update(retired=True, merged_into=kept)


@transaction.atomic
def remove_class(access: Access, image_class: ImageClass) -> None:
    _decide(access, DecisionKind.REMOVE_CLASS, id=image_class.pk)
    ImageClass.objects.filter(pk=image_class.pk).update(retired=True)


@transaction.atomic
def set_images_excluded(access: Access, image_ids: Sequence[int], excluded: bool) -> None:
    kind = DecisionKind.EXCLUDE_IMAGES if excluded else DecisionKind.RESTORE_IMAGES
    _decide(access, kind, images=list(image_ids))
    project = access.project
    for batch in in_parts(image_ids):
        Image.objects.filter(project=project, pk__in=batch).update(excluded=excluded)
        if excluded:
            project.classes.filter(example_image_id__in=batch).update(example_image_id=None)
    if excluded:
        withdraw_questions_about(project, image_ids)


@transaction.atomic
def set_person_excluded(access: Access, user_id: int, excluded: bool) -> None:
    kind = DecisionKind.EXCLUDE_PERSON if excluded else DecisionKind.RESTORE_PERSON
    _decide(access, kind, user=user_id)
    if excluded:
        ExcludedPerson.objects.get_or_create(project=access.project, user_id=user_id)
    else:
        access.project.excluded_people.filter(user_id=user_id).delete()


@transaction.atomic
def rule(
    access: Access,
    said: Sequence[Statement],
    overruled: Sequence[Statement] = (),
    seconds: float | None = None,
) -> Decision:
    """A reviewer's word: new statements that weigh most, and old ones that stop counting.

    `seconds` is the time that the whole ruling took, where it was measured.
    """
    project = access.project
    overruled_ids = [statement.pk for statement in overruled]
    decision = _decide(access, DecisionKind.RULING, overruled=overruled_ids)
    for batch in in_parts(overruled_ids):
        project.statements.filter(pk__in=batch).update(overruled_by=decision)
    forget_examples(project, overruled)
    each = (seconds or 0) / max(len(said), 1)
    entries = []
    for statement in said:
        kind = QuestionKind.PAIR if statement.claim in PAIR_CLAIMS else QuestionKind.LABEL
        answer = Answer(
            kind=kind,
            reason=Reason.RULING,
            author=access.user,
            author_role=access.role,
            seconds=each,
            cost=project.price_of(kind, each, access.role) if seconds else 0,
        )
        entries.append((answer, [statement]))
    record_answers(project, entries)
    return decision


@transaction.atomic
def label_images(access: Access, image_ids: Sequence[int], image_class: ImageClass) -> None:
    """Name images by ruling. Earlier labels that disagree are overruled."""
    project = access.project
    today = current_class_ids(project)
    said, overruled = [], []
    for batch in in_parts(image_ids):
        ours = Image.objects.filter(project=project, pk__in=batch).values_list("pk", flat=True)
        said += [label_statement(image_id, [image_class.pk]) for image_id in ours]
        # Excluded people's too, so that bringing them back does not reopen the matter.
        earlier = Statement.objects.filter(
            image_id__in=batch, other=None, overruled_by=None, answer__retracted_at=None
        )
        overruled += [each for each in earlier if not each.allows(image_class.pk, today)]
    rule(access, said, overruled)
