"""Fitting a projection and head on one body's features. Nothing is saved here."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from django.db.models import Subquery

from annotator.knowledge.statements import excluded_answer_count
from annotator.projects.models import Project, Tally
from annotator.rounds.evidence import TrainingSet, load_evidence
from annotator.rounds.features import Features, load_features
from annotator.rounds.models import Body
from annotator.rounds.names import name_hints
from annotator.rounds.validation import ValidationScore, score_on_validation, validation_answers
from training.learning import Fit, Pool, fit


@dataclass(frozen=True, eq=False)
class Candidate:
    project: Project
    body: Body
    # The tally and the newest answer when training began, under `ModelVersion`'s field names.
    totals: dict[str, Any]
    features: Features
    training_set: TrainingSet
    fit: Fit
    score: ValidationScore
    seconds: float

    @property
    def has_learned(self) -> bool:
        return any(self.training_set.statement_ids) or self.fit.evidence.hints is not None


def totals_now(project: Project) -> dict[str, Any]:
    """In one query, so that the figures belong together."""
    newest = Subquery(project.answers.order_by("-id").values("id")[:1])
    names = ("evidence_revision", "answer_count", "seconds_spent", "money_spent")
    totals: dict[str, Any] = dict(
        Tally.objects.values(*names, last_answer_id=newest).get(project=project)
    )
    totals["last_answer_id"] = totals["last_answer_id"] or 0
    left_out = excluded_answer_count(project, totals["last_answer_id"])
    return totals | {"answer_count": max(totals["answer_count"] - left_out, 0)}


def train_candidate(project: Project, body: Body) -> Candidate | None:
    """None until two pool images are embedded."""
    started = time.monotonic()
    totals = totals_now(project)
    project.refresh_from_db()  # After the totals, so a later change of settings gets its own round.
    features = load_features(body)
    training_set = load_evidence(project, features, totals["last_answer_id"])
    if len(training_set.image_ids) < 2:
        return None
    hints = name_hints(body, training_set.class_ids, training_set.image_ids)
    fitted = fit(
        _pool_for(project, features, training_set.image_ids),
        replace(training_set.evidence, hints=hints),
        len(training_set.class_ids),
        rng=np.random.default_rng(project.seed),
        head=project.head,
        new_classes=project.allow_new_classes,
    )
    score = score_on_validation(fitted.model, features, validation_answers(project))
    seconds = time.monotonic() - started
    return Candidate(project, body, totals, features, training_set, fitted, score, seconds)


# The neighbour graph costs more than a round, so each body's is kept while its images stay.
_pools: dict[str, tuple[np.ndarray, Pool]] = {}
POOLS_KEPT = 2


def _pool_for(project: Project, features: Features, image_ids: np.ndarray) -> Pool:
    rng = np.random.default_rng(project.seed)
    known_ids, pool = _pools.pop(features.files[0], (image_ids, None))
    if pool is None or not np.array_equal(known_ids, image_ids[: len(known_ids)]):
        pool = Pool.build(features.of(image_ids), rng)
    elif len(image_ids) > len(known_ids):
        pool = pool.extended(features.of(image_ids), rng)
    _pools[features.files[0]] = image_ids, pool
    for stale in list(_pools)[:-POOLS_KEPT]:
        del _pools[stale]
    return pool
