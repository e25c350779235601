"""Every image's present label: the newest model's view, under the labels given since."""

from contextlib import suppress
from dataclasses import dataclass, fields

import numpy as np

from annotator.core.arrays import DamagedFile
from annotator.core.ids import rows_in
from annotator.knowledge.predictions import ANSWERED, PREDICTED, STATE_NAMES, load_predictions
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import Claim, Statement
from annotator.rounds.models import ModelVersion

NONE = -1
# A round takes in the rest within seconds, and a request must not read them all.
MOST_RECENT_LABELS = 5000


@dataclass(frozen=True)
class Label:
    class_id: int | None = None
    confidence: float = 0
    state: str = ""
    grouped: bool = False
    unusable: bool = False

    @property
    def percent(self) -> int:
        """A prediction is never shown as certain."""
        return min(round(100 * self.confidence), 99)


@dataclass(frozen=True)
class Labelling:
    """Arrays [N], sorted by image id. Class ids are today's, and NONE stands for no class."""

    image_ids: np.ndarray
    class_ids: np.ndarray
    confidence: np.ndarray
    state: np.ndarray
    group: np.ndarray
    group_class_ids: np.ndarray
    unusable: np.ndarray

    def of(self, image_id: int) -> Label:
        if (row := self._row(image_id)) is None:
            return Label()
        named = self.class_ids[row] != NONE
        return Label(
            class_id=int(self.class_ids[row]) if named else None,
            confidence=float(self.confidence[row]),
            state=STATE_NAMES[self.state[row]] if named else "",
            grouped=bool(self.group[row] != NONE),
            unusable=bool(self.unusable[row] > 0.5),
        )

    def in_group_of(self, image_id: int) -> np.ndarray:
        """[N] whether answers join each image to this one."""
        row = self._row(image_id)
        if row is None or self.group[row] == NONE:
            return self.image_ids == image_id
        return self.group == self.group[row]

    def _row(self, image_id: int) -> int | None:
        row = int(np.searchsorted(self.image_ids, image_id))
        return row if row < len(self.image_ids) and self.image_ids[row] == image_id else None


def readable_version(project: Project) -> ModelVersion | None:
    """The newest version whose predictions can be read: it has seen the most answers."""
    for version in project.versions.exclude(folder="").order_by("-number")[:3]:
        with suppress(DamagedFile):
            load_predictions(version)
            return version
    return None


def load_labelling(project: Project, version: ModelVersion | None) -> Labelling:
    today = current_class_ids(project)
    recent = _labels_since(project, version.last_answer_id if version else 0, today)
    labelled = np.fromiter(recent, np.int64, len(recent))
    predictions = load_predictions(version) if version else None
    known = predictions.image_ids if predictions else labelled[:0]
    labelling = _blank(np.sort(np.append(known, labelled[rows_in(known, labelled) < 0])))
    if predictions:
        rows = np.searchsorted(labelling.image_ids, predictions.image_ids)
        for field in fields(Labelling):
            values = getattr(predictions, field.name)
            is_class = field.name.endswith("class_ids")
            getattr(labelling, field.name)[rows] = _follow(values, today) if is_class else values
    _lay_over(labelling, labelled, np.fromiter(recent.values(), np.int64, len(recent)))
    return labelling


def _follow(class_ids: np.ndarray, today: dict[int, int]) -> np.ndarray:
    """Today's ids for old ones: through merges, and NONE for a removed class."""
    distinct, places = np.unique(class_ids, return_inverse=True)
    return np.array([today.get(each, NONE) for each in distinct.tolist()], np.int64)[places]


def excluded_ids(project: Project) -> np.ndarray:
    return np.array(project.images.filter(excluded=True).values_list("id", flat=True), np.int64)


def _labels_since(project: Project, answer_id: int, today: dict[int, int]) -> dict[int, int]:
    """Each image's newest full label among the answers after that one."""
    # As a subquery, or SQLite reads all the project's statements to find the few newest.
    newer = Statement.objects.filter(answer__gt=answer_id).values("id")
    since = Statement.objects.in_force(project).filter(id__in=newer, claim=Claim.ONE_OF)
    rows = list(since.order_by("-id").values_list("image", "class_ids")[:MOST_RECENT_LABELS])
    return {
        image_id: today[class_ids[0]]
        for image_id, class_ids in reversed(rows)
        if len(class_ids) == 1 and class_ids[0] in today
    }


def _blank(image_ids: np.ndarray) -> Labelling:
    count = len(image_ids)
    return Labelling(
        image_ids,
        class_ids=np.full(count, NONE),
        confidence=np.zeros(count, np.float32),
        state=np.full(count, PREDICTED),
        group=np.full(count, NONE),
        group_class_ids=np.full(count, NONE),
        unusable=np.zeros(count, np.float32),
    )


def _lay_over(labelling: Labelling, image_ids: np.ndarray, class_ids: np.ndarray) -> None:
    rows = np.searchsorted(labelling.image_ids, image_ids)
    labelling.class_ids[rows] = labelling.group_class_ids[rows] = class_ids
    labelling.confidence[rows] = 1
    labelling.state[rows] = ANSWERED
    labelling.unusable[rows] = 0
