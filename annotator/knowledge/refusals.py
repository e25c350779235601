"""Classes that a reviewer has refused for an image, by tapping it as an odd one out.

Until somebody names that class again, neither a chain of answers nor a model may give it.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from annotator.core.ids import rows_in
from annotator.images.bulk import in_parts
from annotator.knowledge.statements import in_force, one_class
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import Claim, Reason, Statement

if TYPE_CHECKING:
    from annotator.knowledge.labels import Labelling


def refused_classes(project: Project) -> np.ndarray:
    """[n, 2] an image's id, and today's id of a class that it is not."""
    taps = project.statements.filter(claim=Claim.NONE_OF, answer__reason=Reason.BULK)
    rows = sorted(in_force(project, taps).values_list("id", "image_id", "class_ids"))
    today = current_class_ids(project) if rows else {}
    latest = {(image, one_class(named, today)): pk for pk, image, named in rows}
    for part in in_parts({image for image, _ in latest}):
        names = in_force(project, Statement.objects.filter(image__in=part, claim=Claim.ONE_OF))
        for pk, image, named in names.values_list("id", "image_id", "class_ids"):
            if latest.get(key := (image, one_class(named, today)), pk) < pk:
                del latest[key]
    return np.array([key for key in latest if key[1]], np.int64).reshape(-1, 2)


def without_refused(labelling: "Labelling", refused: np.ndarray) -> "Labelling":
    rows = rows_in(labelling.image_ids, refused[:, 0])
    rows, class_ids = rows[rows >= 0], refused[rows >= 0, 1]
    if not len(rows := rows[labelling.class_ids[rows] == class_ids]):
        return labelling
    blank, changed = labelling.blank(labelling.image_ids[rows]), {}
    for name in ("class_ids", "source", "confidence", "disputed"):
        changed[name] = getattr(labelling, name).copy()
        changed[name][rows] = getattr(blank, name)
    return replace(labelling, **changed)
