"""A class is learnt only if one of its labels is on an image of the pool."""

from dataclasses import replace

from annotator.exchange.parsing.answers import Entry
from annotator.images.models import ImageRole
from annotator.images.roles import held_aside_ids
from annotator.knowledge.labels import given_labels
from annotator.projects.classes import class_names
from annotator.projects.models import Project


def held_out_ids(project: Project) -> set[int]:
    return set(project.images.exclude(role=ImageRole.POOL).values_list("id", flat=True))


def with_examples(project: Project, entries: list[Entry]) -> list[Entry]:
    """Only labels that can move to the pool stay references, and a class with no other gets one."""
    held_out = held_out_ids(project)
    aside = {each.images[0] for each in entries if len(each.classes) == 1} & held_out
    fixed = held_aside_ids(aside)
    entries = [replace(e, reference=False) if e.images[0] in fixed else e for e in entries]
    moving = {each.images[0] for each in entries if each.reference}
    wanting = classes_without_example(project, entries, held_out - moving)
    for position, each in enumerate(entries):
        if len(each.classes) == 1 and each.classes[0] in wanting and each.images[0] not in fixed:
            wanting.remove(each.classes[0])
            entries[position] = replace(each, reference=True)
    return entries


def classes_without_example(project: Project, entries: list[Entry], held_out: set[int]) -> set[str]:
    """Those that the entries name, and that neither they nor earlier answers name in the pool."""
    labels = [(each.images[0], each.classes[0]) for each in entries if len(each.classes) == 1]
    wanting = {name for _, name in labels} - {name for pk, name in labels if pk not in held_out}
    if wanting:
        names = class_names(project)
        wanting -= {names[pk] for pk in given_labels(project, ImageRole.POOL).values()}
    return wanting
