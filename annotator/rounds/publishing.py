"""Making a candidate the project's newest model version."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from math import ceil

import numpy as np
from django.db import transaction
from django.db.models import Max

from annotator.core.arrays import DamagedFile, new_name, write_arrays, write_bytes
from annotator.core.filestore import delete_folder
from annotator.core.ids import id_array, rows_in
from annotator.images.models import ImageRole
from annotator.knowledge.consensus import given_labels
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
from annotator.rounds.goal.held_out import held_out_images, works_to_goal
from annotator.rounds.listing import ROLES
from annotator.rounds.models import AuditRoster, ModelVersion, VersionKind
from annotator.rounds.pruning import prune
from annotator.rounds.triggers import try_on_test_images
from annotator.rounds.versions import (
    SETTINGS_FILE,
    WEIGHTS_FILE,
    latest_version,
    pack_outputs,
)

# Held-out images, times classes and axes, that a round which starts from the last will predict.
MOST_PRODUCTS = 1_500_000
LONGEST_CYCLE = 50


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
    predictions, images = _predictions(candidate), candidate.images
    audit_ids = images.ids[images.roles == ROLES.index(ImageRole.AUDIT)]
    audit_ids = audit_ids[candidate.kept.other_rows.many(audit_ids) >= 0]
    audited = predictions.class_ids[predictions.rows(audit_ids)]
    if works_to_goal(candidate) and len(audit_ids):
        # Those labels have heard the audit's own answers, so they cannot be scored by them.
        outputs, _ = model.likeliest(
            candidate.fit.head.project(candidate.kept.points_of(audit_ids))
        )
        audited = id_array(candidate.training_set.class_ids)[outputs]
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
        audit_outputs=pack_outputs(rows_in(id_array(candidate.training_set.class_ids), audited)),
        **candidate.totals,
    )
    saved = False
    try:
        write_arrays(f"{version.folder}/{WEIGHTS_FILE}", model.tensors())
        write_bytes(f"{version.folder}/{SETTINGS_FILE}", json.dumps(model.metadata()).encode())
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


def _classify(candidate: Candidate, image_ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The head's class id for images outside the pool, and its probability; -1 with no classes."""
    fit, class_ids = candidate.fit, id_array(candidate.training_set.class_ids)
    guesses, confidence = np.full(len(image_ids), -1), np.zeros(len(image_ids), np.float32)
    if not len(class_ids):
        return guesses, confidence
    due = np.ones(len(image_ids), dtype=bool)
    share = MOST_PRODUCTS / (len(image_ids) * (len(fit.known) + len(fit.head.metric)) + 1)
    if share < 1 and not fit.from_nothing and (last := _last_predictions(candidate)):
        # The head has barely moved. Those that an answer may score are due, and others in turn.
        previous, earlier = last
        rows = earlier.rows(image_ids)
        guesses, confidence = earlier.class_ids[rows], earlier.confidence[rows]
        cycle = min(ceil(1 / share), LONGEST_CYCLE) if previous.body_id == candidate.body.pk else 1
        due = (image_ids % cycle == previous.number % cycle) | (rows < 0)
        due |= ~np.isin(guesses, class_ids)
        due |= np.isin(image_ids, id_array(given_labels(candidate.project, ImageRole.AUDIT)))
    projected = fit.head.project(candidate.kept.points_of(image_ids[due]))
    outputs, confidence[due] = fit.model.likeliest(projected)
    guesses[due] = class_ids[outputs]
    return guesses, confidence


def _predictions(candidate: Candidate) -> Predictions:
    fit, training_set = candidate.fit, candidate.training_set
    image_ids = candidate.images.ids[candidate.features.rows(candidate.images.ids) >= 0]
    pool_rows = training_set.row_of.many(image_ids)
    pooled = pool_rows >= 0

    def spread(values: np.ndarray, elsewhere: float, dtype: type) -> np.ndarray:
        return np.where(pooled, values[pool_rows], elsewhere).astype(dtype)

    class_ids = spread(np.array([*training_set.class_ids, -1])[fit.label], -1, np.int64)
    confidence = spread(fit.confidence, 0, np.float32)
    class_ids[~pooled], confidence[~pooled] = _classify(candidate, image_ids[~pooled])
    if works_to_goal(candidate):
        held_out = held_out_images(candidate)
        rows, beliefs = rows_in(image_ids, held_out.image_ids), held_out.beliefs
        class_ids[rows] = np.array(training_set.class_ids)[beliefs.classes[:, 0]]
        confidence[rows] = beliefs.chances[:, 0]
    people = {
        speaker.user_id: source
        for source, speaker in enumerate(training_set.speakers)
        if speaker.user_id and not speaker.ruling and not speaker.import_id
    }
    rates = np.column_stack([fit.rates.same, fit.rates.different, fit.rates.label])
    predictions = Predictions(
        image_ids=image_ids,
        class_ids=class_ids,
        confidence=confidence,
        unusable=spread(fit.unusable, 0, np.float32),
        statement_ids=np.concatenate(training_set.statement_ids),
        wrong=np.concatenate(fit.wrong).astype(np.float32),
        person_ids=id_array(people),
        person_rates=rates[list(people.values())].astype(np.float32),
    )
    return _with_earlier_guesses(candidate, predictions)


def _with_earlier_guesses(candidate: Candidate, predictions: Predictions) -> Predictions:
    """A new body may need hours to reach an image, which keeps the last body's label till then."""
    present = candidate.images.ids
    if len(present) == len(predictions.image_ids) or not (last := _last_predictions(candidate)):
        return predictions
    earlier = last[1]
    kept = np.isin(earlier.image_ids, present) & (predictions.rows(earlier.image_ids) < 0)
    joined = {
        name: np.append(getattr(predictions, name), getattr(earlier, name)[kept])
        for name in BY_IMAGE
    }
    order = np.argsort(joined["image_ids"])
    return replace(predictions, **{name: values[order] for name, values in joined.items()})


def _last_predictions(candidate: Candidate) -> tuple[ModelVersion, Predictions] | None:
    with suppress(DamagedFile):
        if (previous := latest_version(candidate.project)) and previous.folder:
            return previous, load_predictions(previous)
    return None
