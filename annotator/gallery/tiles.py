"""What the pages show of images: captions, unnamed groups, and what was said of each."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from django.db.models import Q, QuerySet

from annotator.images.models import Image, thumbnail_url
from annotator.knowledge.grouping import Member, load_groups
from annotator.knowledge.labels import INFERRED, NONE, Label, Labelling, ModelView
from annotator.projects.classes import last_names
from annotator.projects.models import Project
from annotator.questions.models import Claim, Statement, excluded_user_ids

SHOWN_MEMBERS = 8
MOST_SHOWN = 100


@dataclass(frozen=True)
class Tile:
    image: Image
    label: Label
    class_name: str
    member: Member | None = None  # in a project of individuals

    @property
    def title(self) -> str:
        if self.member and self.member.group:
            return self.member.name or f"Group {self.member.group}"
        unusable = self.label.source == "unusable"
        lacking = "No group yet" if self.member else "No class yet"
        return self.class_name or ("Unusable" if unusable else lacking)

    @property
    def url(self) -> str:
        return thumbnail_url(self.image.pk)


def tiles_for(images: Iterable[Image], labelling: Labelling, names: dict[int, str]) -> list[Tile]:
    labelled = [(image, labelling.of(image.pk)) for image in images]
    return [Tile(image, label, names.get(label.class_id or 0, "")) for image, label in labelled]


def with_groups(project: Project, tiles: list[Tile]) -> list[Tile]:
    known = load_groups(project) if project.of_individuals else None
    return [replace(tile, member=known.of(tile.image.pk)) for tile in tiles] if known else tiles


def tiles_at(
    project: Project, image_ids: list[int], labelling: Labelling, names: dict[int, str]
) -> list[Tile]:
    """In the order given, without any that have been erased."""
    found = project.images.in_bulk(image_ids)
    return tiles_for((found[each] for each in image_ids if each in found), labelling, names)


@dataclass(frozen=True)
class Group:
    size: int
    # The members that belong most surely.
    image_ids: list[int]


def unnamed_groups(
    labelling: Labelling, left_out: np.ndarray, most: int
) -> tuple[list[Group], int]:
    """The largest `most` groups, and how many there are in all."""
    named = np.unique(labelling.group[labelling.source >= INFERRED])
    members = ~np.isin(labelling.group, [NONE, *named]) & ~np.isin(labelling.image_ids, left_out)
    numbers, sizes = np.unique(labelling.group[members], return_counts=True)
    groups = []
    for place in np.argsort(-sizes, kind="stable")[:most]:
        rows = np.flatnonzero(members & (labelling.group == numbers[place]))
        surest = rows[np.argsort(-labelling.confidence[rows], kind="stable")[:SHOWN_MEMBERS]]
        groups.append(Group(len(rows), labelling.image_ids[surest].tolist()))
    return groups, len(numbers)


@dataclass(frozen=True)
class Said:
    statement: Statement
    words: str
    other_id: int | None
    # Why it does not count, or counts for little; empty for a sound answer.
    caveat: str

    @property
    def other_url(self) -> str:
        return "" if self.other_id is None else thumbnail_url(self.other_id)


def statements_about(image: Image) -> QuerySet[Statement]:
    return Statement.objects.filter(Q(image=image) | Q(other=image))


def history_of(image: Image, model: ModelView) -> list[Said]:
    """The newest statements about it, undone and overruled ones too."""
    project = image.project
    related = statements_about(image).select_related("answer__author", "answer__origin")
    names = last_names(project)
    excluded = excluded_user_ids(project)
    shown = list(related.order_by("-id")[:MOST_SHOWN])
    doubted = model.doubted([statement.pk for statement in shown])
    return [
        Said(
            statement,
            _words(statement, names),
            statement.other_id if statement.image_id == image.pk else statement.image_id,
            _caveat(statement, excluded, doubted),
        )
        for statement in shown
    ]


def _words(statement: Statement, names: dict[int, str]) -> str:
    classes = list(dict.fromkeys(names[class_id] for class_id in statement.class_ids))
    if statement.claim == Claim.ONE_OF:
        return f"It is {classes[0]}" if len(classes) == 1 else f"One of {', '.join(classes)}"
    if statement.claim == Claim.NONE_OF:
        return f"Not {' or '.join(classes)}"
    if statement.claim == Claim.UNUSABLE:
        return "Empty or unusable"
    return "Same as" if statement.claim == Claim.SAME else "Different from"


def _caveat(statement: Statement, excluded_people: set[int], doubted: set[int]) -> str:
    if statement.answer.retracted_at:
        return "Undone"
    if statement.overruled_by_id:
        return "Overruled"
    if statement.answer.author_id in excluded_people:
        return "Person excluded"
    return "Disputed" if statement.pk in doubted else ""
