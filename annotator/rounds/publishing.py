"""Making a candidate the project's newest model version."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from django.db import transaction
from django.db.models import Max

from annotator.core.arrays import DamagedFile, new_name, write_arrays, write_bytes
from annotator.core.filestore import delete_folder
from annotator.core.ids import id_array, rows_in
from annotator.images.models import ImageRole
from annotator.knowledge.labels import store_settled
from annotator.knowledge.predictions import (
    BY_IMAGE,
    Predictions,
    load_predictions,
    write_predictions,
)
from annotator.projects.revisions import lock_tally
from annotator.rounds.candidates import Candidate
from annotator.rounds.deep.triggers import consider_deep_round
from annotator.rounds.models import AuditRoster, ModelVersion, VersionKind
from annotator.rounds.pruning import prune
from annotator.rounds.triggers import try_on_test_images
from annotator.rounds.versions import (
    SETTINGS_FILE,
    WEIGHTS_FILE,
    latest_version,
    pack_outputs,
)


def publish(
    candidate: Candidate,
    kind: VersionKind = VersionKind.QUICK,
    *,
    switch: Callable[[], bool] = lambda: True,
    device: str = "cpu",
    losses: dict[str, list[float]] | None = None,
    extra_seconds: float = 0,
) -> ModelVersion | None:
    """Files first, then the row, so no reader meets half a version.

    `switch` puts its body in use in the same transaction, or says that it cannot. None if another
    body took over while the round ran.
    """
    project, model = candidate.project, candidate.fit.model
    audit_ids = _embedded(candidate, ImageRole.AUDIT)
    version = ModelVersion(
        project=project,
        kind=kind,
        body=candidate.body,
        head=project.head,
        class_ids=candidate.training_set.class_ids,
        folder=new_name(project.pk, "versions"),
        image_count=len(candidate.features.image_ids),
        device=device,
        training_seconds=candidate.seconds + extra_seconds,
        losses=(losses or {}) | {"head": [float(loss) for loss in candidate.fit.losses]},
        validation_pair_count=candidate.score.pair_count,
        validation_pair_accuracy=candidate.score.pair_accuracy,
        audit_outputs=pack_outputs(_classify(candidate, audit_ids)[0]),
        **candidate.totals,
    )
    saved = False
    try:
        write_arrays(f"{version.folder}/{WEIGHTS_FILE}", model.tensors())
        write_bytes(f"{version.folder}/{SETTINGS_FILE}", json.dumps(model.metadata()).encode())
        predictions = _predictions(candidate)
        write_predictions(version.folder, predictions)
        store_settled(project, version.folder, predictions)
        saved = _save(version, audit_ids, switch)
    finally:
        if not saved:
            delete_folder(version.folder)
    if not saved:
        return None
    try_on_test_images(version)
    prune(project)
    consider_deep_round(version)
    return version


@transaction.atomic
def _save(version: ModelVersion, audit_ids: np.ndarray, switch: Callable[[], bool]) -> bool:
    project = version.project
    lock_tally(project)
    if not (switch() and project.bodies.filter(pk=version.body_id, active=True).exists()):
        return False
    packed = audit_ids.astype("<i8").tobytes()
    version.audit_roster, _ = AuditRoster.objects.get_or_create(
        project=project, digest=hashlib.sha256(packed).hexdigest(), defaults={"image_ids": packed}
    )
    version.number = (project.versions.aggregate(last=Max("number"))["last"] or 0) + 1
    version.save()
    return True


def _embedded(candidate: Candidate, role: str | None = None) -> np.ndarray:
    images = candidate.project.images.filter(**{"role": role} if role else {})
    image_ids = id_array(images.values_list("id", flat=True))
    return np.intersect1d(image_ids, candidate.features.image_ids)


def _classify(candidate: Candidate, image_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The head's likeliest output and its probability; -1 while no class is named."""
    if not candidate.training_set.class_ids or not len(image_ids):
        return np.full(len(image_ids), -1), np.zeros(len(image_ids))
    probabilities = candidate.fit.model.probabilities(candidate.features.of(image_ids))
    return probabilities.argmax(axis=1), probabilities.max(axis=1)


def _predictions(candidate: Candidate) -> Predictions:
    fit, training_set = candidate.fit, candidate.training_set
    image_ids = _embedded(candidate)
    pool_rows = rows_in(training_set.image_ids, image_ids, np.argsort(training_set.image_ids))
    pooled = pool_rows >= 0

    def spread(values: np.ndarray, elsewhere: float, dtype: type) -> np.ndarray:
        return np.where(pooled, values[pool_rows], elsewhere).astype(dtype)

    outputs, confidence = spread(fit.label, -1, np.int64), spread(fit.confidence, 0, np.float32)
    outputs[~pooled], confidence[~pooled] = _classify(candidate, image_ids[~pooled])
    class_of = np.array([*training_set.class_ids, -1], np.int64)
    people = {
        speaker.user_id: source
        for source, speaker in enumerate(training_set.speakers)
        if speaker.user_id and not speaker.ruling and not speaker.import_id
    }
    rates = np.column_stack([fit.rates.same, fit.rates.different, fit.rates.label])
    predictions = Predictions(
        image_ids=image_ids,
        class_ids=class_of[outputs],
        confidence=confidence,
        unusable=spread(fit.unusable, 0, np.float32),
        statement_ids=id_array(pk for ids in training_set.statement_ids for pk in ids),
        wrong=np.concatenate(fit.wrong).astype(np.float32),
        person_ids=id_array(people),
        person_rates=rates[list(people.values())].astype(np.float32),
    )
    return _with_earlier_guesses(candidate, predictions)


def _with_earlier_guesses(candidate: Candidate, predictions: Predictions) -> Predictions:
    """A new body may need hours to reach an image, which keeps the last body's label till then."""
    images, previous = candidate.project.images, latest_version(candidate.project)
    if not previous or not previous.folder or images.count() == len(predictions.image_ids):
        return predictions
    try:
        earlier = load_predictions(previous)
    except DamagedFile:
        return predictions
    present = id_array(images.values_list("id", flat=True))
    kept = np.isin(earlier.image_ids, present) & (predictions.rows(earlier.image_ids) < 0)
    joined = {
        name: np.append(getattr(predictions, name), getattr(earlier, name)[kept])
        for name in BY_IMAGE
    }
    order = np.argsort(joined["image_ids"])
    return replace(predictions, **{name: values[order] for name, values in joined.items()})
