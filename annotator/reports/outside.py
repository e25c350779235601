"""The test images with today's classes, and how a model version scores on them."""

from dataclasses import dataclass, field

import numpy as np

from annotator.core.ids import rows_in
from annotator.image_imports.naming import as_project_spells
from annotator.images.models import images_for_test
from annotator.knowledge.statements import follow_merges
from annotator.projects.classes import current_class_ids, current_names
from annotator.projects.models import Project
from annotator.questions.former_names import class_spellings
from annotator.reports.scoring import NOT_PREDICTED
from annotator.rounds.models import ModelVersion
from annotator.rounds.testing import predictions_for_test
from training.evaluation.scores import NO_SUBJECT, AuditSample, Score, score

# Classes that the project lacks are numbered down from here, where no prediction lies.
FIRST_LACKING = -10


@dataclass(frozen=True, eq=False)
class OutsideSet:
    """The test images that count, sorted by id. Those of a removed class do not."""

    image_ids: np.ndarray
    sample: AuditSample
    today: dict[int, int]
    # Of the project's classes, and of those that it lacks.
    names: dict[int, str]
    removed_count: int
    roster_rows: dict[int, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.image_ids)

    @property
    def lacking_names(self) -> list[str]:
        return sorted(name for number, name in self.names.items() if number <= FIRST_LACKING)

    @property
    def lacking_count(self) -> int:
        return int(np.sum(self.sample.actual <= FIRST_LACKING))

    def predicted_by(self, version: ModelVersion) -> np.ndarray:
        if not len(self) or (found := predictions_for_test(version)) is None:
            return np.full(len(self), NOT_PREDICTED)
        roster = version.test_outputs.roster_id
        if roster not in self.roster_rows:
            self.roster_rows[roster] = rows_in(found[0], self.image_ids)
        classes = np.append(follow_merges(found[1], self.today), NOT_PREDICTED)
        return classes[self.roster_rows[roster]]

    def score_of(self, version: ModelVersion) -> Score | None:
        predicted = self.predicted_by(version)
        if not (predicted >= 0).any():
            return None
        seen = predicted != NOT_PREDICTED
        return score(self.sample if seen.all() else self.sample.take(seen), predicted[seen])


def load_outside_set(project: Project) -> OutsideSet:
    images = images_for_test(project).order_by("id")
    rows = list(images.values_list("id", "true_class_id", "test_class", "subject"))
    today, names = (current_class_ids(project), current_names(project)) if rows else ({}, {})
    by_name = {name: name for _, class_id, name, _ in rows if class_id not in today}
    spelt = as_project_spells(class_spellings(project), by_name) if by_name else {}
    numbers = {name: class_id for class_id, name in names.items()}
    for place, name in enumerate(sorted(set(spelt.values()) - numbers.keys())):
        numbers[name] = FIRST_LACKING - place
    subjects = {"": NO_SUBJECT}
    counted = [
        (pk, today.get(true) or numbers[spelt[name]], subjects.setdefault(subject, len(subjects)))
        for pk, true, name, subject in rows
        if true in today or name in spelt
    ]
    image_ids, actual, subject_numbers = np.array(counted, np.int64).reshape(-1, 3).T.copy()
    names = {number: name for name, number in numbers.items()}
    sample = AuditSample(actual, subject_numbers)
    return OutsideSet(image_ids, sample, today, names, len(rows) - len(counted))
