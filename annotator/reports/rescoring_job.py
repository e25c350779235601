"""Running earlier versions on audit images that came later, so that all stay comparable."""

import logging

import numpy as np

from annotator.core.arrays import DamagedFile
from annotator.core.ids import id_array
from annotator.images.models import ImageRole
from annotator.jobs.running import Run
from annotator.reports.models import LatePredictions
from annotator.rounds.features import active_body, load_features
from annotator.rounds.versions import audit_predictions, load_model

logger = logging.getLogger(__name__)


def rescore(run: Run) -> None:
    """Only versions that keep their weights and share today's body can be run again."""
    body = active_body(run.project)
    features = load_features(body)
    audit_images = run.project.images.filter(role=ImageRole.AUDIT).values_list("id", flat=True)
    audit_ids = np.intersect1d(id_array(audit_images), features.image_ids)
    versions = list(body.versions.exclude(folder=""))
    for done, version in enumerate(versions):
        run.progress(done, len(versions))
        late = np.setdiff1d(audit_ids, audit_predictions(version)[0])
        if not len(late) or not version.class_ids:
            continue
        try:
            outputs = load_model(version).probabilities(features.of(late)).argmax(axis=1)
        except DamagedFile as error:  # Pruned a moment ago, most likely.
            logger.info("Version %s keeps its old figures: %s", version.number, error)
            continue
        packed = np.array([late, np.array(version.class_ids)[outputs]], "<i8").tobytes()
        LatePredictions.objects.update_or_create(version=version, defaults={"packed": packed})
