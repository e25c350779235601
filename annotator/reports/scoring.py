"""A model version's stored predictions, set against today's audit labels."""

import numpy as np
from django.db.models import QuerySet

from annotator.projects.models import Project
from annotator.reports.audit import Audit
from annotator.rounds.ids import rows_in
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import audit_predictions
from training.evaluation.scores import Score, score

NO_CLASS = -1
# The image came after the version did.
NOT_PREDICTED = -2


def for_scoring(project: Project) -> QuerySet[ModelVersion]:
    """The project's versions, read so that scoring many takes no further query."""
    return project.versions.defer("losses").prefetch_related("audit_roster")


def predicted_classes(version: ModelVersion, audit: Audit) -> np.ndarray:
    """The version's class for each labelled audit image, following merges and removals since."""
    image_ids, class_ids = audit_predictions(version)
    rows = rows_in(image_ids, audit.image_ids)
    predicted = np.full(len(audit), NOT_PREDICTED)
    predicted[rows >= 0] = _follow_merges(class_ids[rows[rows >= 0]], audit.today)
    return predicted


def _follow_merges(class_ids: np.ndarray, today: dict[int, int]) -> np.ndarray:
    old = sorted(today)
    return np.array([*map(today.get, old), NO_CLASS])[rows_in(np.array(old), class_ids)]


def score_version(version: ModelVersion, audit: Audit) -> Score | None:
    """None while it is unknown: there is no audit label, or the version names no class."""
    if not len(audit):
        return None
    if version.pk not in audit.scores:
        predicted = predicted_classes(version, audit)
        seen = predicted != NOT_PREDICTED
        sample = audit.sample if seen.all() else audit.sample.take(seen)
        audit.scores[version.pk] = (
            score(sample, predicted[seen]) if (predicted >= 0).any() else None
        )
    return audit.scores[version.pk]
