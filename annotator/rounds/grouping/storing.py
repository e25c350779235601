"""A round's groups in storage, and back."""

from dataclasses import fields
from typing import Any

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.core import filestore
from annotator.core.arrays import new_name, write_arrays
from annotator.core.ids import rows_in
from annotator.groups.models import StoredGroups
from annotator.knowledge.grouping import (
    ANSWERED,
    NO_CLASS,
    NO_GROUP,
    PREDICTED,
    UNUSABLE,
    KnownGroups,
    stored_groups,
)
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.rounds.grouping.reading import Reading
from training.grouping.likeness import Likeness
from training.grouping.regrouping import Round
from training.grouping.result import Grouping, Placing
from training.grouping.space import Space

FOLDER = "groups"
NO_FACE = -1


def space_of(known: KnownGroups) -> Space:
    return Space(*(known.arrays[each.name] for each in fields(Space)))


def last_grouping(known: KnownGroups, image_ids: np.ndarray) -> Grouping:
    """For these images, with the edits that have been made since."""
    arrays = known.arrays | vars(known.members)
    placing = Placing(*(arrays[each.name] for each in fields(Placing)))
    likeness = Likeness(float(arrays["scale"][0]), arrays["weights"], arrays["rival_weights"])
    rows = rows_in(known.members.image_ids, image_ids)
    return Grouping(placing.take(rows), space_of(known), likeness, known.stored.next_number)


def arrays_of(outcome: Round, reading: Reading, known: KnownGroups | None) -> dict[str, np.ndarray]:
    """For every image. One that a new body has yet to reach keeps the group that it had."""
    grouping, ids, said = outcome.grouping, reading.present_ids, reading.said
    new = vars(grouping.placing) | {
        "source": np.where(_placed(outcome, reading), ANSWERED, PREDICTED).astype(np.int8),
        "class_ids": said.names,
    }
    arrays = vars(Placing.blank(len(ids))) | {
        "source": np.zeros(len(ids), np.int8),
        "class_ids": np.full(len(ids), NO_CLASS),
    }
    places = rows_in(ids, reading.image_ids)
    old, kept = {}, np.zeros(0, np.int64)
    if known and len(places) < len(ids):
        old, kept = known.arrays | vars(known.members), rows_in(ids, known.members.image_ids)
    for name, values in arrays.items():
        if old:
            values[kept[kept >= 0]] = old[name][kept >= 0]
        values[places] = new[name]
    unusable = np.isin(ids, reading.unusable_ids)
    arrays["group"][unusable], arrays["source"][unusable] = NO_GROUP, UNUSABLE

    wrong = outcome.wrong.astype(np.float32)
    if known:  # A round of a large project judges only the answers that it looks at.
        judged = known.arrays["statement_ids"]
        earlier = rows_in(judged, reading.statement_ids, judged.argsort())
        wrong = np.where(np.isnan(wrong), np.append(known.arrays["wrong"], np.nan)[earlier], wrong)
    likeness = vars(grouping.likeness) | {"scale": np.array([grouping.likeness.scale])}
    judgement = {"statement_ids": reading.statement_ids, "wrong": wrong.astype(np.float32)}
    faces = _faces(ids, arrays, grouping.next_number, known)
    return {"image_ids": ids, "faces": faces} | arrays | vars(grouping.space) | likeness | judgement


def _faces(
    ids: np.ndarray, arrays: dict[str, np.ndarray], count: int, known: KnownGroups | None
) -> np.ndarray:
    """[count] by number. One that has gone keeps its face, and so leads on through any merges."""
    faces, best = np.full(count, NO_FACE), np.full(count, -np.inf, np.float32)
    if known:
        faces[: len(known.faces)] = np.where(rows_in(ids, known.faces) < 0, NO_FACE, known.faces)
    np.maximum.at(best, arrays["group"], arrays["typicality"])
    typical = arrays["typicality"] == best[arrays["group"]]
    faces[arrays["group"][typical]] = ids[typical]
    return faces


def _placed(outcome: Round, reading: Reading) -> np.ndarray:
    """[N] whether a person has named the image, or tied it to another of its group."""
    said, group = reading.said, outcome.grouping.placing.group
    placed = said.names != NO_CLASS
    same = said.pairs.images[said.pairs.same]
    placed[same[group[same[:, 0]] == group[same[:, 1]]]] = True
    # So has one that a reviewer left by itself.
    return placed | ((said.bundles >= 0) & (np.bincount(group)[group] == 1))


def save(project: Project, arrays: dict[str, np.ndarray], keep_last: bool, **figures: Any) -> bool:
    """The file first, then the row. False if an edit overtook the round, as another follows it."""
    file = f"{new_name(project.pk, FOLDER)}.safetensors"
    write_arrays(file, arrays)
    with transaction.atomic():
        lock_tally(project)
        overtaken = project.group_edits.filter(id__gt=int(arrays["last_edit_id"][0])).exists()
        if not overtaken:
            last = stored_groups(project)
            figures |= {"file": file, "earlier_file": last.file if last and keep_last else ""}
            StoredGroups.objects.update_or_create(project=project, defaults=figures)
    sweep(project)
    return not overtaken


def forget(project: Project) -> None:
    if StoredGroups.objects.filter(project=project).delete()[0]:
        sweep(project)


def sweep(project: Project) -> None:
    """Rounds alone write these files, and a project has one round at a time."""
    stored = stored_groups(project)
    for name in filestore.listing(f"{filestore.project_folder(project.pk)}/{FOLDER}")[1]:
        if not stored or name not in (stored.file, stored.earlier_file):
            default_storage.delete(name)
