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
from annotator.rounds.listing import Listing, list_images
from annotator.rounds.memories import recall, remember
from annotator.rounds.models import Body
from annotator.rounds.names import lazy_hints
from annotator.rounds.pools import KeptPool, pool_for
from annotator.rounds.validation import ValidationScore, score_on_validation, validation_answers
from training.learning import Fit, fit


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
    images: Listing
    kept: KeptPool

    @property
    def has_learned(self) -> bool:
        return any(map(len, self.training_set.statement_ids)) or self.fit.evidence.hints is not None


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
    body.project = project
    features = load_features(body)
    images = list_images(project)
    if (kept := pool_for(body, features, images)) is None:
        return None
    training_set = load_evidence(project, features, totals["last_answer_id"], kept.rows)
    hints, names = lazy_hints(body, training_set.class_ids, training_set.image_ids)
    fitted = fit(
        kept.pool,
        replace(training_set.evidence, hints=hints),
        len(training_set.class_ids),
        rng=np.random.default_rng(project.seed),
        head=project.head,
        new_classes=project.allow_new_classes,
        memory=recall(body, kept, training_set, names),
    )
    remember(body, kept, training_set, names, fitted)
    score = score_on_validation(fitted, kept, validation_answers(project))
    seconds = time.monotonic() - started
    return Candidate(
        project, body, totals, features, training_set, fitted, score, seconds, images, kept
    )
