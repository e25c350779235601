"""Giving images the classes that their folders, their names or a table of references say."""

from collections.abc import Sequence

from annotator.images.bulk import save_images
from annotator.images.models import Image, ImageImport, Labels
from annotator.projects.classes import current_names, ensure_classes
from annotator.projects.models import Project, QuestionKind
from annotator.projects.revisions import raise_revision
from annotator.questions.corrections import REFERENCE_NOISE_RATE, Said, corrections, replace_answers
from annotator.questions.models import Answer, AnswerImport, Claim, Reason
from annotator.questions.recording import label_statement, record_answers


def given_class(origin: ImageImport, image: Image, today: dict[int, str]) -> str | None:
    """Today's name for the class that an earlier import of this sort gave the image."""
    measures = origin.labels in (Labels.TRUTH, Labels.TEST)
    class_id = image.true_class_id if measures else image.named_class_id
    return today.get(class_id or 0) or image.test_class or None


def give_classes(origin: ImageImport, named: Sequence[tuple[Image, str]]) -> set[int]:
    """As ground truth or as labels, whichever the import is for. The caller holds the lock.

    Returns the ids of the images whose class from an earlier import is corrected.
    """
    if not named:
        return set()
    if origin.labels == Labels.TEST:
        return _give_test_classes(origin.project, named)
    had_truth = {image.pk for image, _ in named if image.true_class_id}
    classes = ensure_classes(origin.project, sorted({name for _, name in named}))
    field = "true_class" if origin.labels == Labels.TRUTH else "named_class"
    for image, name in named:
        setattr(image, field, classes[name])
    save_images([image for image, _ in named], [f"{field}_id"])
    raise_revision(origin.project)
    return had_truth if origin.labels == Labels.TRUTH else _record_labels(origin, named)


def _give_test_classes(project: Project, named: Sequence[tuple[Image, str]]) -> set[int]:
    """They add no class to the project, or the test set would steer the questions."""
    class_ids = {name: pk for pk, name in current_names(project).items()}
    corrected = {image.pk for image, _ in named if image.test_class}
    for image, name in named:
        image.test_class, image.true_class_id = name, class_ids.get(name)
    save_images([image for image, _ in named], ["test_class", "true_class_id"])
    return corrected


def take_back_classes(origin: ImageImport, images: Sequence[Image]) -> None:
    """Those that earlier imports of folders gave. What people and tables said stays."""
    if not images:
        return
    field = "true_class" if origin.labels == Labels.TRUTH else "named_class"
    for image in images:
        setattr(image, field, None)
    save_images(images, [f"{field}_id"])
    raise_revision(origin.project)
    if origin.labels == Labels.FOLDERS:
        given = origin.project.answers.filter(
            origin__image_import__labels=Labels.FOLDERS, statements__image__in=images
        )
        replace_answers(_answer_import(origin), list(given.values_list("id", flat=True)))


def _answer_import(origin: ImageImport) -> AnswerImport:
    fields = {"project": origin.project, "name": origin.name, "created_by": origin.created_by}
    rate = REFERENCE_NOISE_RATE if origin.labels == Labels.REFERENCES else None
    return AnswerImport.objects.get_or_create(fields | {"noise_rate": rate}, image_import=origin)[0]


def _record_labels(origin: ImageImport, named: Sequence[tuple[Image, str]]) -> set[int]:
    project, references = origin.project, origin.labels == Labels.REFERENCES
    source = _answer_import(origin)
    said = (Said(frozenset([i.pk]), "", Claim.ONE_OF, frozenset([name])) for i, name in named)
    corrected = corrections(project, said, references)
    replace_answers(source, [pk for ids in corrected.values() for pk in ids])
    entries = [
        (
            Answer(kind=QuestionKind.LABEL, reason=Reason.IMPORTED, origin=source),
            [label_statement(image.pk, [image.named_class_id or 0])],
        )
        for image, _ in named
    ]
    record_answers(project, entries)
    return {pk for each in corrected for pk in each.images}


def show_as_examples(project: Project, named: Sequence[tuple[int, str]]) -> None:
    """The owner's references make better example thumbnails than whatever was labelled first."""
    examples = {name: image_id for image_id, name in reversed(named)}
    changed = sum(
        project.classes.current()
        .filter(name=name)
        .exclude(example_image_id=image_id)
        .update(example_image_id=image_id)
        for name, image_id in examples.items()
    )
    if changed:
        raise_revision(project, classes_revision=1)
