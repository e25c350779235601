"""Each image's group, in a project that keeps groups: the last round's, then reviewers' edits.

`groups.py` holds what follows from answers alone. Here appearance fills in the rest.
"""

from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotator.core.arrays import DamagedFile, read_arrays
from annotator.core.errors import Refusal
from annotator.core.ids import id_array, rows_in
from annotator.groups.models import EditKind, GroupEdit, StoredGroups
from annotator.knowledge.statements import excluded_ids, follow_merges
from annotator.projects.classes import count_classes, current_class_ids, current_names
from annotator.projects.models import Project

NO_GROUP = 0
NO_CLASS = -1
SOURCES = ("", "predicted", "answered", "unusable")
PREDICTED, ANSWERED, UNUSABLE = range(1, 4)


def stored_groups(project: Project) -> StoredGroups | None:
    return StoredGroups.objects.filter(project=project).first()


def keeps_groups(project: Project) -> bool:
    """Individuals do, and so do classes that began with no list, until the list is closed."""
    if project.of_individuals:
        return True
    return project.allow_new_classes and bool(
        not count_classes(project)[0] or stored_groups(project)
    )


def live_edits(project: Project) -> QuerySet[GroupEdit]:
    return project.group_edits.filter(undone_by=None, undoes=None).order_by("id")


class Member(NamedTuple):
    group: int | None
    name: str
    source: str
    confidence: float | None

    @property
    def percent(self) -> int:
        """A prediction is never shown as certain."""
        return min(round(100 * (self.confidence or 0)), 99)


class Group(NamedTuple):
    number: int
    name: str
    size: int
    answered: int
    confidence: float


@dataclass(frozen=True, eq=False)
class Membership:
    """Arrays [N], sorted by image id."""

    image_ids: np.ndarray
    group: np.ndarray
    former: np.ndarray
    confidence: np.ndarray
    typicality: np.ndarray
    source: np.ndarray  # a place in SOURCES
    # The name that people gave the image itself. A group has the name that any member has.
    class_ids: np.ndarray


@dataclass(frozen=True, eq=False)
class KnownGroups:
    stored: StoredGroups
    members: Membership
    class_names: dict[int, str]
    # All that the round stored, of which `members` is the part that edits change.
    arrays: dict[str, np.ndarray]
    last_edit_id: int

    @cached_property
    def sizes(self) -> np.ndarray:
        """By number."""
        sizes = np.bincount(self.members.group, minlength=1)
        sizes[NO_GROUP] = 0
        return sizes

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.flatnonzero(self.sizes)

    @property
    def faces(self) -> np.ndarray:
        """By number, the id of the group's most typical image when a round last saw the group."""
        return self.arrays.get("faces", np.zeros(0, np.int64))

    @cached_property
    def class_of(self) -> np.ndarray:
        """By number."""
        found, named = np.full(len(self.sizes), NO_CLASS), self.members.class_ids != NO_CLASS
        found[self.members.group[named]] = self.members.class_ids[named]
        found[NO_GROUP] = NO_CLASS
        return found

    @cached_property
    def answered(self) -> np.ndarray:
        """By number, how many members answers have placed."""
        placed = self.members.group[self.members.source == ANSWERED]
        return np.bincount(placed, minlength=len(self.sizes))

    @cached_property
    def confidence(self) -> np.ndarray:
        """By number, the mean of the members'."""
        return np.bincount(self.members.group, self.members.confidence, 1) / self.sizes.clip(1)

    def name(self, number: int) -> str:
        return self.class_names.get(int(self.class_of[number]), "")

    def group(self, number: int) -> Group:
        size, answered = int(self.sizes[number]), int(self.answered[number])
        confidence = round(float(self.confidence[number]), 4)
        return Group(int(number), self.name(number), size, answered, confidence)

    def heir(self, number: int) -> int | None:
        """The number itself, or else that of the group where its most typical image is now."""
        if 0 < number < len(self.sizes) and self.sizes[number]:
            return number
        return self.of(int(self.faces[number])).group if 0 < number < len(self.faces) else None

    def rows_of(self, number: int) -> np.ndarray:
        """The most typical first."""
        rows = np.flatnonzero(self.members.group == number)
        return rows[np.argsort(-self.members.typicality[rows], kind="stable")]

    def of(self, image_id: int) -> Member:
        members = self.members
        row = int(np.searchsorted(members.image_ids, image_id))
        if row == len(members.image_ids) or members.image_ids[row] != image_id:
            return Member(None, "", "", None)
        if not (number := int(members.group[row])):
            return Member(None, "", SOURCES[members.source[row]], None)
        confidence = round(float(members.confidence[row]), 4)
        return Member(number, self.name(number), SOURCES[members.source[row]], confidence)


def load_groups(project: Project) -> KnownGroups | None:
    """None until a round has found them, and in a project that keeps none."""
    if not (stored := stored_groups(project)) or not (arrays := _readable(stored)):
        return None
    members = Membership(*(arrays[each.name].copy() for each in fields(Membership)))
    last_edit_id = int(arrays["last_edit_id"][0])
    edits = list(project.group_edits.filter(id__gt=last_edit_id).order_by("id"))
    undone = {edit.undoes_id for edit in edits}
    for edit in edits:
        if edit.pk not in undone and not (edit.undoes_id or 0) > last_edit_id:
            _apply(edit, members)
    gone = rows_in(members.image_ids, excluded_ids(project))
    members.group[gone[gone >= 0]], members.source[gone[gone >= 0]] = NO_GROUP, 0
    members.class_ids[:] = follow_merges(members.class_ids, current_class_ids(project))
    newest = edits[-1].pk if edits else last_edit_id
    return KnownGroups(stored, members, current_names(project), arrays, newest)


def required_groups(project: Project) -> KnownGroups:
    if groups := load_groups(project):
        return groups
    if not keeps_groups(project):
        raise Refusal(
            f"{project.name} has a class list, so its images have labels instead of groups. "
            "To sort them into groups, say in its settings that it is for individuals."
        )
    raise Refusal(
        f"{project.name} has no groups yet. They appear once its images have been looked at: "
        f"wait for that, or run `samekind train {project.slug}`."
    )


class Judgement(NamedTuple):
    """The chance that each statement is wrong, going by the groups."""

    statement_ids: np.ndarray
    statement_order: np.ndarray
    wrong: np.ndarray


def judgement_of_groups(project: Project) -> Judgement | None:
    if not (stored := stored_groups(project)) or not (arrays := _readable(stored)):
        return None
    return Judgement(arrays["statement_ids"], arrays["statement_ids"].argsort(), arrays["wrong"])


def _apply(edit: GroupEdit, members: Membership) -> None:
    rows = rows_in(members.image_ids, id_array(edit.changes["image"]))
    changes, rows = edit.changes[rows >= 0], rows[rows >= 0]
    moved = rows[members.group[rows] != changes["group"]]
    members.former[moved] = members.group[moved]
    members.group[rows], members.class_ids[rows] = changes["group"], changes["class"]
    if edit.kind in (EditKind.SPLIT, EditKind.MOVE):
        members.source[moved], members.confidence[moved] = ANSWERED, 1


def _readable(stored: StoredGroups) -> dict[str, np.ndarray] | None:
    for file in filter(None, (stored.file, stored.earlier_file)):
        with suppress(DamagedFile):
            return _read(file)
    return None


_read = lru_cache(maxsize=2)(read_arrays)
