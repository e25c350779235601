"""A project's class list: finding classes by name, adding them, and following merges."""

import unicodedata
from collections.abc import Iterable, Mapping

from django.db import transaction

from annotator.core import sql
from annotator.core.errors import Refusal
from annotator.projects.models import ImageClass, Project
from annotator.projects.revisions import lock_tally, raise_revision

MAX_NAME_LENGTH = 200
MAX_DESCRIPTION_LENGTH = 300
_CURRENT = "project_id = %s AND NOT retired"


def clean_name(name: str) -> str:
    if cleaned := _clean(name, "name", MAX_NAME_LENGTH):
        return cleaned
    raise Refusal("A class needs a name.")


def _clean(text: str, what: str, max_length: int) -> str:
    cleaned = " ".join(unicodedata.normalize("NFC", text).split())
    if len(cleaned) > max_length:
        raise Refusal(f"A class {what} may have at most {max_length} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in cleaned):
        raise Refusal(f"The class {what} {cleaned!a} holds a control character.")
    return cleaned


def find_class(project: Project, name: str) -> ImageClass | None:
    """The class of that name, or failing that the only one that differs in letter case."""
    name = clean_name(name)
    for exact in sql.select(ImageClass, f"{_CURRENT} AND name = %s", project.pk, name):
        return exact
    alike = [each for each in project.classes.current() if each.name.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None


def classes_without_example(project: Project) -> set[int]:
    query = f"SELECT id FROM projects_imageclass WHERE {_CURRENT} AND example_image_id IS NULL"
    return {class_id for (class_id,) in sql.run(query, project.pk)}


def count_classes(project: Project) -> tuple[int, int]:
    """How many there are, and how many of them have an example."""
    query = f"SELECT count(*), count(example_image_id) FROM projects_imageclass WHERE {_CURRENT}"
    return sql.run(query, project.pk)[0]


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
        raise_revision(project, classes_revision=1, same_images=True)
    return {given: known[name] for given, name in cleaned.items()}


@transaction.atomic
def describe_classes(project: Project, descriptions: Mapping[str, str]) -> None:
    """By class name. An empty text removes a description, and other classes keep theirs."""
    lock_tally(project)
    known = {each.name: each for each in project.classes.current()}
    changed = {}
    for name, text in descriptions.items():
        if not (image_class := known.get(clean_name(name))):
            raise Refusal(f"There is no class called '{clean_name(name)}' to describe.")
        description = _clean(text, "description", MAX_DESCRIPTION_LENGTH)
        if description != image_class.description:
            image_class.description = description
            changed[image_class.pk] = image_class
    if changed:
        ImageClass.objects.bulk_update(changed.values(), ["description"], batch_size=200)
        raise_revision(project, classes_revision=1, same_images=True)


def current_class_ids(project: Project) -> dict[int, int]:
    """Maps each class id ever used to today's, through merges. Removed classes are left out."""
    query = "SELECT id, retired, merged_into_id FROM projects_imageclass WHERE project_id = %s"
    rows = sql.run(query, project.pk)
    current = {class_id for class_id, retired, _ in rows if not retired}
    # A merge repoints earlier merges, so one step is enough.
    today = {class_id: merged_into or class_id for class_id, _, merged_into in rows}
    return {old: new for old, new in today.items() if new in current}


def current_names(project: Project) -> dict[int, str]:
    return dict(project.classes.current().values_list("id", "name"))


def class_names(project: Project) -> dict[int, str]:
    """Today's name for each class id ever used. Removed classes are left out."""
    names = current_names(project)
    return {old: names[new] for old, new in current_class_ids(project).items() if new in names}


def last_names(project: Project) -> dict[int, str]:
    """`class_names`, and a removed class under the name that it had."""
    return dict(project.classes.values_list("id", "name")) | class_names(project)


def names_of(project: Project, class_ids: Iterable[int]) -> dict[int, str]:
    """`class_names` for just these ids, in one query, or none if there are no ids."""
    wanted = list(set(class_ids))
    query = """SELECT c.id, heir.name FROM projects_imageclass c
        JOIN projects_imageclass heir ON heir.id = coalesce(c.merged_into_id, c.id)
        WHERE c.project_id = %s AND c.id IN (%s) AND NOT heir.retired"""
    return dict(sql.run(query, project.pk, wanted)) if wanted else {}
