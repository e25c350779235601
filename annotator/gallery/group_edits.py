"""A reviewer merges, splits, moves and names groups. Each is a ruling, and can be undone."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.template.defaultfilters import pluralize

from annotator.core.errors import Refusal
from annotator.core.ids import id_array, rows_in
from annotator.groups.models import CHANGE, EditKind, GroupEdit, StoredGroups
from annotator.images.bulk import in_parts
from annotator.images.models import ImageRole
from annotator.knowledge.grouping import (
    NO_CLASS,
    NO_GROUP,
    KnownGroups,
    live_edits,
    required_groups,
)
from annotator.projects.access import Access
from annotator.projects.classes import ensure_classes, find_class
from annotator.projects.models import ImageClass
from annotator.projects.revisions import lock_tally, raise_revision
from annotator.questions.decisions import rule
from annotator.questions.models import Claim, Statement
from annotator.questions.recording import label_statement, pair_statement, retract

MOST_MOVED = 1000
MOST_MERGED = 100
# Of each group that an edit touches, so many are kept together. The rest follow by appearance.
MOST_KEPT = 1000
FACES_TRIED = 20


class _Edit:
    """One edit in the making, under the project's lock."""

    def __init__(self, access: Access) -> None:
        lock_tally(access.project)
        self.access, self.project = access, access.project
        self.known: KnownGroups = required_groups(access.project)
        self.members = self.known.members
        self.group, self.class_ids = self.members.group.copy(), self.members.class_ids.copy()
        self.kept = np.zeros_like(self.group)
        self.said: list[Statement] = []
        self.overruled: list[Statement] = []

    def rows_of(self, number: int) -> np.ndarray:
        if (heir := self.known.heir(number)) != number:
            since = f" It has become part of group {heir}." if heir else ""
            raise Refusal(f"There is no group {number}.{since}")
        return self.known.rows_of(number)

    def face(self, rows: np.ndarray) -> int:
        """The id of the first that can teach a model, or else of the first."""
        ids = self.members.image_ids[rows[:FACES_TRIED]].tolist()
        roles = dict(self.project.images.filter(pk__in=ids).values_list("id", "role"))
        if not roles:
            raise Refusal("Those images have just been erased. Look at the groups again.")
        return min((pk for pk in ids if pk in roles), key=lambda pk: roles[pk] != ImageRole.POOL)

    def overrule(self, claim: Claim, one: np.ndarray, other: np.ndarray) -> None:
        """The statements of this kind between two sets of rows."""
        ones, others = (set(self.members.image_ids[rows].tolist()) for rows in (one, other))
        ones, others = sorted((ones, others), key=len)
        standing = Statement.objects.filter(
            claim=claim, overruled_by=None, answer__retracted_at=None
        )
        for part in in_parts(ones):
            self.overruled += [s for s in standing.filter(image__in=part) if s.other_id in others]
            self.overruled += [s for s in standing.filter(other__in=part) if s.image_id in others]

    def name(self, rows: np.ndarray, class_id: int) -> None:
        """Let these rows bear no name but this one, and at least one of them bear it."""
        named = rows[self.class_ids[rows] != NO_CLASS]
        wrong = named[self.class_ids[named] != class_id]
        ids = self.members.image_ids[wrong].tolist()
        labels = Statement.objects.filter(claim=Claim.ONE_OF, overruled_by=None)
        for part in in_parts(ids):
            self.overruled += labels.filter(image__in=part, answer__retracted_at=None)
        if class_id != NO_CLASS:
            ids = ids if len(named) else [self.face(rows)]
            ours = (self.project.images.filter(pk__in=part) for part in in_parts(ids))
            self.said += [label_statement(image.pk, [class_id]) for part in ours for image in part]
        self.class_ids[rows_in(self.members.image_ids, id_array(ids))] = class_id

    def gather(self, number: int, class_id: int, *parts: np.ndarray) -> None:
        """Make one group of these sets of rows."""
        for rows in parts:
            self.group[rows], self.kept[rows[:MOST_KEPT]] = number, number
        self.name(np.concatenate(parts), class_id)

    def save(self, kind: EditKind, words: str) -> GroupEdit:
        members = self.members
        changed = (self.group != members.group) | (self.class_ids != members.class_ids)
        columns = members.image_ids, members.group, self.group, members.class_ids, self.class_ids
        table = np.column_stack([*columns, self.kept])[changed | (self.kept > 0)]
        ruling = rule(self.access, self.said, list(set(self.overruled)))
        return self.project.group_edits.create(
            author=self.access.user,
            kind=kind,
            words=words,
            packed_changes=table.astype("<i8").tobytes(),
            ruling=ruling,
            answer_ids=[statement.answer_id for statement in self.said],
        )


@transaction.atomic
def merge_groups(access: Access, numbers: Sequence[int]) -> GroupEdit:
    """The largest that has a name keeps its number and name, or else the largest."""
    edit, numbers = _Edit(access), list(dict.fromkeys(numbers))
    if not 2 <= len(numbers) <= MOST_MERGED:
        raise Refusal(f"Choose from 2 to {MOST_MERGED} different groups to merge.")
    parts, class_of = {number: edit.rows_of(number) for number in numbers}, edit.known.class_of
    kept = max(numbers, key=lambda each: (class_of[each] != NO_CLASS, len(parts[each]), -each))
    joined = parts.pop(kept)
    edit.gather(kept, int(class_of[kept]), joined, *parts.values())
    face = edit.face(joined)
    for rows in parts.values():
        edit.said.append(pair_statement(edit.face(rows), face, same=True))
        edit.overrule(Claim.DIFFERENT, rows, joined)
        joined = np.append(joined, rows)
    absorbed = ", ".join(map(str, parts)) if len(parts) <= 10 else f"{min(parts)} and others"
    return edit.save(
        EditKind.MERGE, f"Merged group{pluralize(len(parts))} {absorbed} into group {kept}."
    )


@transaction.atomic
def move_images(access: Access, image_ids: Sequence[int], number: int | None) -> GroupEdit:
    """To that group, or with None to a new one."""
    edit = _Edit(access)
    members, class_of = edit.members, edit.known.class_of
    moved = _chosen(edit, image_ids)
    if number is None:
        sources = np.unique(members.group[moved])
        if len(sources) == 1 and edit.known.sizes[sources[0]] == len(moved):
            raise Refusal("That is the whole group. Select only the images that do not belong.")
        kind, hosts, number, class_id = EditKind.SPLIT, moved[:0], _new_number(edit), NO_CLASS
    else:
        kind, hosts = EditKind.MOVE, edit.rows_of(number)
        moved, class_id = moved[members.group[moved] != number], int(class_of[number])
        if not len(moved):
            raise Refusal(f"Those images are in group {number} already.")

    home = np.append(hosts, moved)
    face = edit.face(hosts if len(hosts) else moved)
    ids = members.image_ids[moved].tolist()
    edit.said += [pair_statement(pk, face, same=True) for pk in ids if pk != face]
    edit.overrule(Claim.DIFFERENT, moved, home)
    edit.overrule(Claim.SAME, moved, np.delete(np.arange(len(members.group)), home))
    for source in np.unique(members.group[moved]).tolist():
        rows = edit.known.rows_of(source)
        leaving = np.isin(rows, moved)
        if not leaving.all():
            faces = edit.face(rows[leaving]), edit.face(rows[~leaving])
            edit.said.append(pair_statement(*faces, same=False))
            edit.gather(source, int(class_of[source]), rows[~leaving])
        elif class_id == NO_CLASS:
            class_id = int(class_of[source])  # The name would otherwise be lost with its group.
    edit.gather(number, class_id, hosts, moved)
    images = f"{len(moved):,} image{pluralize(len(moved))}"
    verb = f"Split {images} off as" if kind == EditKind.SPLIT else f"Moved {images} to"
    return edit.save(kind, f"{verb} group {number}.")


def _chosen(edit: _Edit, image_ids: Sequence[int]) -> np.ndarray:
    """Their rows, the most typical first."""
    ids = list(dict.fromkeys(image_ids))
    if not 0 < len(ids) <= MOST_MOVED:
        raise Refusal(f"Select from 1 to {MOST_MOVED:,} images.")
    rows = rows_in(edit.members.image_ids, id_array(ids))
    ours = set(edit.project.images.filter(pk__in=ids).values_list("id", flat=True))
    for pk, row in zip(ids, rows, strict=True):
        if pk not in ours or row < 0 or edit.members.group[row] == NO_GROUP:
            raise Refusal(f"Image {pk} is in none of this project's groups, so it cannot be moved.")
    return rows[np.argsort(-edit.members.typicality[rows], kind="stable")]


def _new_number(edit: _Edit) -> int:
    number = edit.known.stored.next_number
    StoredGroups.objects.filter(project=edit.project).update(next_number=number + 1)
    return number


@transaction.atomic
def name_group(access: Access, number: int, name: str) -> GroupEdit:
    """A name is a class, which a ruling gives to the group's images. An empty one removes it."""
    edit = _Edit(access)
    rows, class_id, words = edit.rows_of(number), NO_CLASS, f"Removed the name of group {number}."
    if name.strip():
        if not (image_class := find_class(access.project, name)):
            image_class = ensure_classes(access.project, [name])[name]
            ImageClass.objects.filter(pk=image_class.pk).update(proposed=True)
        class_id, words = image_class.pk, f"Named group {number} “{image_class.name}”."
        if namesakes := set(np.flatnonzero(edit.known.class_of == class_id).tolist()) - {number}:
            if not access.project.of_individuals:
                return merge_groups(access, [*namesakes, number])
            raise Refusal(
                f"Group {min(namesakes)} is called “{image_class.name}” already. "
                "If they are one individual, merge them."
            )
    if class_id == edit.known.class_of[number]:
        raise Refusal(f"That would not change the name of group {number}.")
    edit.name(rows, class_id)
    return edit.save(EditKind.NAME, words)


@transaction.atomic
def undo_edit(access: Access, edit_id: int) -> GroupEdit:
    project = access.project
    lock_tally(project)
    if not (edit := live_edits(project).filter(pk=edit_id).first()):
        raise Refusal("There is no such change, or it has been undone already.")
    for later in live_edits(project).filter(pk__gt=edit.pk).reverse():
        if np.isin(later.changes["image"], edit.changes["image"]).any():
            raise Refusal(f"A later change touches the same images. Undo it first: {later.words}")
    Statement.objects.filter(overruled_by=edit.ruling_id).update(overruled_by=None)
    for part in in_parts(edit.answer_ids):
        for answer in project.answers.filter(pk__in=part):
            retract(answer)
    raise_revision(project, classes_revision=1)
    back = np.zeros(len(edit.changes), CHANGE)
    back["image"] = edit.changes["image"]
    for name in ("group", "class"):
        back[name], back[f"{name}_was"] = edit.changes[f"{name}_was"], edit.changes[name]
    return project.group_edits.create(
        author=access.user,
        kind=EditKind.UNDO,
        words=f"Undone: {edit.words}",
        packed_changes=back.tobytes(),
        undoes=edit,
    )
