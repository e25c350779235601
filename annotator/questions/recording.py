"""Writing and retracting answers, with the totals kept in step."""

from collections.abc import Iterable, Sequence

from django.db import transaction
from django.utils import timezone

from annotator.core import sql
from annotator.images.models import Image, ImageRole
from annotator.projects.classes import classes_without_example, current_class_ids
from annotator.projects.models import ImageClass, Project
from annotator.projects.revisions import lock_tally, raise_classes_revision, raise_revision
from annotator.questions.models import Answer, Claim, Outcome, Statement

# An unsaved answer, and the unsaved statements that it makes.
Entry = tuple[Answer, Sequence[Statement]]


def pair_statement(image_id: int, other_id: int, same: bool) -> Statement:
    claim = Claim.SAME if same else Claim.DIFFERENT
    return Statement(claim=claim, image_id=image_id, other_id=other_id)


def label_statement(image_id: int, class_ids: Iterable[int], negated: bool = False) -> Statement:
    claim = Claim.NONE_OF if negated else Claim.ONE_OF
    return Statement(claim=claim, image_id=image_id, class_ids=sorted(set(class_ids)))


@transaction.atomic(savepoint=False)
def record_answers(project: Project, entries: Sequence[Entry]) -> None:
    """Save answers, all or none, and ask for a round."""
    if not entries:
        return
    answers = [answer for answer, _ in entries]
    # Raising the revision first locks the tally, so answer ids commit in order.
    raise_revision(
        project,
        answer_count=sum(answer.outcome != Outcome.SKIPPED for answer in answers),
        seconds_spent=sum(answer.seconds or 0 for answer in answers),
        money_spent=sum(answer.cost or 0 for answer in answers),
        same_images=True,
    )
    for answer in answers:
        answer.project = project
    sql.insert(answers)
    statements = []
    for answer, said in entries:
        for statement in said:
            statement.project, statement.answer = project, answer
            statements.append(statement)
    sql.insert(statements)
    offer_examples(project, statements)


@transaction.atomic(savepoint=False)
def retract(answer: Answer, replaced_by: Sequence[Statement] = ()) -> None:
    """Undo an answer. Its time and cost stay spent."""
    project = answer.project
    lock_tally(project)
    if Answer.objects.filter(pk=answer.pk, retracted_at=None).update(retracted_at=timezone.now()):
        statements = list(answer.statements.all())
        forgotten = forget_examples(project, statements)
        dropped = _drop_unused_proposals(project, statements, replaced_by)
        counted = answer.outcome != Outcome.SKIPPED
        raise_revision(
            project,
            answer_count=-counted,
            classes_revision=int(forgotten or dropped),
            same_images=True,
        )


def _drop_unused_proposals(
    project: Project, undone: Sequence[Statement], coming: Sequence[Statement]
) -> bool:
    """Take back a class that only the undone answer used, so that a typing slip leaves none."""
    named = [class_id for _, class_id in _full_labels(undone)]
    # One with an example is plainly in use, and the rest are too rare to need an index.
    doubtful = project.classes.current().filter(pk__in=named, proposed=True, example_image_id=None)
    if not named or not (image_class := doubtful.first()):
        return False
    labels = project.statements.filter(other=None, answer__retracted_at=None)
    uses = [*labels.values_list("class_ids", flat=True), *(each.class_ids for each in coming)]
    today = current_class_ids(project)
    in_use = any(today.get(class_id) == image_class.pk for ids in uses for class_id in ids)
    if in_use or Image.objects.filter(true_class=image_class).exists():
        return False
    return bool(doubtful.update(retired=True))


def _full_labels(statements: Iterable[Statement]) -> list[tuple[int, int]]:
    return [
        (statement.image_id, statement.class_ids[0])
        for statement in statements
        if statement.claim == Claim.ONE_OF and len(statement.class_ids) == 1
    ]


def offer_examples(project: Project, statements: Iterable[Statement]) -> None:
    """Give classes that lack an example thumbnail the first pool image named as theirs."""
    labels = _full_labels(statements)
    lacking = classes_without_example(project) if labels else set()
    if not lacking:
        return
    shown, found = Image.objects.filter(role=ImageRole.POOL, excluded=False), 0
    for image_id, class_id in labels:
        if class_id in lacking and shown.filter(pk=image_id).exists():
            ImageClass.objects.filter(pk=class_id).update(example_image_id=image_id)
            lacking.remove(class_id)
            found += 1
    if found:
        raise_classes_revision(project)


def forget_examples(project: Project, statements: Iterable[Statement]) -> bool:
    """Drop the examples that rest on these statements. The next round finds others."""
    labels = _full_labels(statements)
    today = current_class_ids(project) if labels else {}
    return bool(
        sum(
            ImageClass.objects.filter(pk=today[class_id], example_image_id=image_id).update(
                example_image_id=None
            )
            for image_id, class_id in labels
            if class_id in today
        )
    )
