"""Giving images the classes that their folders, their names or a table of references say."""

from collections.abc import Sequence

from annotator.images.bulk import save_images
from annotator.images.models import Image, ImageImport, Labels
from annotator.images.signals import images_labelled
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Project
from annotator.projects.revisions import raise_revision


def given_class_id(origin: ImageImport, image: Image) -> int | None:
    """The class that an earlier import of this sort gave the image."""
    return image.true_class_id if origin.labels == Labels.TRUTH else image.named_class_id


def give_classes(origin: ImageImport, named: Sequence[tuple[Image, str]]) -> None:
    """As ground truth or as labels, whichever the import is for. The caller holds the lock."""
    if not named:
        return
    classes = ensure_classes(origin.project, sorted({name for _, name in named}))
    field = "true_class" if origin.labels == Labels.TRUTH else "named_class"
    for image, name in named:
        setattr(image, field, classes[name])
    save_images([image for image, _ in named], [f"{field}_id"])
    raise_revision(origin.project)
    if origin.labels != Labels.TRUTH:
        labels = [(image.pk, classes[name].pk) for image, name in named]
        images_labelled.send(ImageImport, origin=origin, labels=labels)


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
