"""A project's class list: finding classes by name, adding them, and following merges."""

import unicodedata
from collections.abc import Iterable

from django.db import transaction
from django.db.models import QuerySet

from annotator.errors import Refusal
from annotator.prepared import prepared
from annotator.projects.models import ImageClass, Project
from annotator.projects.revisions import lock_tally, raise_revision

MAX_NAME_LENGTH = 200


def clean_name(name: str) -> str:
    cleaned = " ".join(unicodedata.normalize("NFC", name).split())
    if not cleaned:
        raise Refusal("A class needs a name.")
    if len(cleaned) > MAX_NAME_LENGTH:
        raise Refusal(f"A class name may have at most {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned):
        raise Refusal(f"The class name {cleaned!a} holds a control character.")
    return cleaned


def find_class(project: Project, name: str) -> ImageClass | None:
    """The class of that name, or failing that the only one that differs in letter case."""
    name = clean_name(name)
    for exact in _called(project.pk, name):
        return exact
    alike = [each for each in project.classes.current() if each.name.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


@prepared
def _called(project: int, name: str) -> QuerySet[ImageClass]:
    return ImageClass.objects.filter(project=project, name=name, retired=False)


@prepared
def classes_without_example(project: int) -> QuerySet[ImageClass, int]:
    lacking = ImageClass.objects.filter(project=project, retired=False, example_image_id=None)
    return lacking.values_list("id", flat=True)


@transaction.atomic
def ensure_classes(project: Project, names: Iterable[str]) -> dict[str, ImageClass]:
    """Each given name's class, made if it is new. Letter case counts: "a" is not "A"."""
    lock_tally(project)
    cleaned = {name: clean_name(name) for name in names}
    known = {each.name: each for each in project.classes.current()}
    new = [name for name in dict.fromkeys(cleaned.values()) if name not in known]
    if new:
        made = ImageClass.objects.bulk_create(ImageClass(project=project, name=n) for n in new)
        known |= {each.name: each for each in made}
        raise_revision(project, classes_revision=1)
    return {given: known[name] for given, name in cleaned.items()}


def current_class_ids(project: Project) -> dict[int, int]:
    """Maps each class id ever used to today's, through merges. Removed classes are left out."""
    rows = _fates(project.pk)
    current = {class_id for class_id, retired, _ in rows if not retired}
    # A merge repoints earlier merges, so one step is enough.
    today = {class_id: merged_into or class_id for class_id, _, merged_into in rows}
    return {old: new for old, new in today.items() if new in current}


@prepared
def _fates(project: int) -> QuerySet[ImageClass, tuple[int, bool, int | None]]:
    return ImageClass.objects.filter(project=project).values_list("id", "retired", "merged_into")


def class_names(project: Project) -> dict[int, str]:
    """Today's name for each class id ever used. Removed classes are left out."""
    names = dict(project.classes.current().values_list("id", "name"))
    return {old: names[new] for old, new in current_class_ids(project).items() if new in names}
