"""How many images each class has, and adding classes."""

from dataclasses import dataclass

import numpy as np

from annotator.core.errors import Refusal
from annotator.gallery.labelling import excluded_ids, load_labelling, readable_version
from annotator.images.models import thumbnail_url
from annotator.knowledge.predictions import STATE_NAMES
from annotator.projects.classes import ensure_classes
from annotator.projects.models import ImageClass, Project


@dataclass(frozen=True)
class ClassRow:
    image_class: ImageClass
    predicted: int
    inferred: int
    answered: int

    @property
    def total(self) -> int:
        return self.predicted + self.inferred + self.answered

    @property
    def example_url(self) -> str:
        example = self.image_class.example_image_id
        return "" if example is None else thumbnail_url(example)


def class_rows(project: Project) -> list[ClassRow]:
    """Today's classes by name, with their images counted by how each got its label."""
    classes = list(project.classes.current())
    labelling = load_labelling(project, readable_version(project))
    ids = np.array([each.pk for each in classes], np.int64)
    counted = np.isin(labelling.class_ids, ids)
    counted &= ~np.isin(labelling.image_ids, excluded_ids(project))
    counts = np.zeros((len(ids), len(STATE_NAMES)), int)
    rows = np.searchsorted(ids, labelling.class_ids[counted])
    np.add.at(counts, (rows, labelling.state[counted]), 1)
    found = [ClassRow(each, *row) for each, row in zip(classes, counts.tolist(), strict=True)]
    return sorted(found, key=lambda row: row.image_class.name.casefold())


def add_classes(project: Project, lines: str) -> int:
    """Add one class for each line, and return how many were new."""
    names = [line for line in lines.splitlines() if line.strip()]
    if not names:
        raise Refusal("Type the name of at least one class.")
    before = set(project.classes.current().values_list("id", flat=True))
    return len({each.pk for each in ensure_classes(project, names).values()} - before)
