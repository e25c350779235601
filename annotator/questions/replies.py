"""From what a person sent to the statements that it makes, refusing what the question rules out."""

from typing import Any

from annotator.core.errors import Refusal
from annotator.projects.access import Access
from annotator.projects.classes import ensure_classes, find_class
from annotator.projects.models import ImageClass, QuestionKind
from annotator.questions.former_names import class_once_called
from annotator.questions.models import Claim, Outcome, Question, Statement
from annotator.questions.recording import label_statement, pair_statement

OWN_FIELDS: dict[str, tuple[str, ...]] = {
    QuestionKind.PAIR: ("same",),
    QuestionKind.LABEL: ("classes", "not_classes"),
    QuestionKind.GRID: ("matches",),
}
COMMON_FIELDS = ("unusable", "unsure", "skip")
FIELDS = (*(field for fields in OWN_FIELDS.values() for field in fields), *COMMON_FIELDS)


def read_reply(
    access: Access, question: Question, field: str, value: Any
) -> tuple[Outcome, list[Statement]]:
    allowed = OWN_FIELDS[question.kind] + COMMON_FIELDS
    if field not in allowed:
        raise Refusal(f"A {question.kind} question takes one of: {', '.join(allowed)}.")
    first, *others = question.image_ids
    match field:
        case "same":
            return Outcome.ANSWERED, [pair_statement(first, others[0], value)]
        case "matches":
            _check_among(value, others, "the grid's candidates")
            return Outcome.ANSWERED, [pair_statement(first, each, each in value) for each in others]
        case "classes" | "not_classes":
            negated = field == "not_classes"
            class_ids = [each.pk for each in _named_classes(access, value, negated)]
            return Outcome.ANSWERED, [label_statement(first, class_ids, negated)]
        case "unusable":
            _check_among(value, question.image_ids, "the question's images")
            marked = [each for each in question.image_ids if each in value]
            return Outcome.UNUSABLE, [Statement(claim=Claim.UNUSABLE, image_id=i) for i in marked]
    return Outcome.UNSURE if field == "unsure" else Outcome.SKIPPED, []


def _check_among(image_ids: list[int], shown: list[int], description: str) -> None:
    for image_id in image_ids:
        if image_id not in shown:
            raise Refusal(f"Image {image_id} is not one of {description}.")


def _named_classes(access: Access, names: list[str], negated: bool) -> list[ImageClass]:
    project = access.project
    if not access.sees_classes:
        # Not a 403, which tells the screen to keep the answer until its author signs in again.
        raise Refusal("Only reviewers and owners name images in this project.")
    found = [find_class(project, name) or class_once_called(project, name) for name in names]
    if found == [None] and project.allow_new_classes and not negated:
        proposed = ensure_classes(project, names)[names[0]]
        ImageClass.objects.filter(pk=proposed.pk).update(proposed=True)
        return [proposed]
    if None in found:
        raise Refusal(f"There is no class '{names[found.index(None)]}' in this project.")
    return [each for each in found if each]
