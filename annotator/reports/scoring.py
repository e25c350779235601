"""A model version's stored predictions, set against today's audit labels."""

import numpy as np
from django.db.models import QuerySet

from annotator.core.ids import rows_in
from annotator.knowledge.statements import follow_merges
from annotator.projects.models import Project
from annotator.reports.audit import Audit
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import audit_predictions
from training.evaluation.scores import Score, score

# The image came after the version did.
NOT_PREDICTED = -2


def for_scoring(project: Project) -> QuerySet[ModelVersion]:
    """The project's versions, read so that scoring many takes no further query."""
    versions = project.versions.defer("losses").select_related("late_predictions", "test_outputs")
    return versions.prefetch_related("audit_roster", "test_outputs__roster")


def predicted_classes(version: ModelVersion, audit: Audit) -> np.ndarray:
    """The version's class for each labelled audit image, following merges and removals since."""
    image_ids, class_ids = audit_predictions(version)
    if version.audit_roster_id not in audit.roster_rows:
        audit.roster_rows[version.audit_roster_id] = rows_in(image_ids, audit.image_ids)
    rows = audit.roster_rows[version.audit_roster_id]
    predicted = np.append(follow_merges(class_ids, audit.today), NOT_PREDICTED)[rows]
    late_ids, late_class_ids = _late_predictions(version)
    late_rows = rows_in(audit.image_ids, late_ids)
    late = late_rows >= 0
    predicted[late_rows[late]] = follow_merges(late_class_ids[late], audit.today)
    return predicted


def _late_predictions(version: ModelVersion) -> np.ndarray:
    late = getattr(version, "late_predictions", None)
    return np.frombuffer(late.packed if late else b"", "<i8").reshape(2, -1)


def score_version(version: ModelVersion, audit: Audit) -> Score | None:
    """None while it is unknown: there is no audit label, or the version names no class."""
    if not len(audit):
        return None
    key = (version.pk, _late_predictions(version).size)
    if key not in audit.scores:
        predicted = predicted_classes(version, audit)
        seen = predicted != NOT_PREDICTED
        sample = audit.sample if seen.all() else audit.sample.take(seen)
        audit.scores[key] = score(sample, predicted[seen]) if (predicted >= 0).any() else None
    return audit.scores[key]
