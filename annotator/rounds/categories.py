"""What a detector's categories say of each box: hints, whose worth the answers decide."""

import re
import zlib
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from annotator.core.ids import id_array, rows_in
from annotator.images.models import Box
from annotator.projects.classes import current_names
from annotator.projects.models import Project, Tally
from annotator.questions.former_names import class_spellings
from annotator.tables import fold
from training.evidence.hints import guess_scores
from training.lazy import LazyRows

UNSTATED_CONFIDENCE = 0.9


class _Guesses(NamedTuple):
    """Arrays [B], sorted by image id."""

    image_ids: np.ndarray
    category: np.ndarray  # a place in `names`
    confidence: np.ndarray
    names: list[str]


def category_hints(
    project: Project, class_ids: list[int], image_ids: np.ndarray
) -> tuple[LazyRows | None, np.ndarray]:
    """[N, K], and [K] a checksum of each class's categories. None unless two classes have one."""
    checksums = np.zeros(len(class_ids), np.int64)
    revision = Tally.objects.values_list("images_revision", flat=True).get(project=project)
    guesses = _guesses(project.pk, project.created_at, revision)
    if not guesses.names:
        return None, checksums
    columns = _columns(project, class_ids, guesses.names)
    named = np.isin(np.arange(len(class_ids)), columns)
    if named.sum() < 2:
        return None, checksums
    for name, column in zip(guesses.names, columns, strict=True):
        if column >= 0:
            checksums[column] ^= zlib.crc32(name.encode())
    boxes = rows_in(guesses.image_ids, id_array(image_ids))
    guessed = np.where(boxes >= 0, columns[guesses.category[boxes]], -1)

    def read(some: np.ndarray) -> np.ndarray:
        return guess_scores(guessed[some], guesses.confidence[boxes[some]], named)

    return LazyRows((len(image_ids), len(class_ids)), read), checksums


@lru_cache(maxsize=4)
def _guesses(project_id: int, *revision: object) -> _Guesses:
    boxes = Box.objects.filter(project=project_id).exclude(category="")
    rows = sorted(boxes.values_list("pk", "category", "category_confidence").iterator(20_000))
    places = {name: place for place, name in enumerate(sorted({row[1] for row in rows}))}
    return _Guesses(
        id_array(row[0] for row in rows),
        np.array([places[row[1]] for row in rows], np.int64),
        np.array([UNSTATED_CONFIDENCE if row[2] is None else row[2] for row in rows], np.float32),
        list(places),
    )


def _columns(project: Project, class_ids: list[int], categories: list[str]) -> np.ndarray:
    """Each category's class, through renames and merges, or -1."""
    names, spellings = current_names(project), class_spellings(project)
    column = {names[pk]: place for place, pk in enumerate(class_ids) if pk in names}
    loosely = {_loose(name): today for name, today in spellings.items()}
    today = (spellings.get(name, loosely.get(_loose(name))) for name in categories)
    return np.array([column.get(name or "", -1) for name in today], np.int64)


def _loose(name: str) -> str:
    return " ".join(re.sub(r"[-_]", " ", fold(name)).split())
