"""The quick round: refit on cached features, publish the model, and plan the next questions."""

import numpy as np
from threadpoolctl import threadpool_limits

from annotator.core.ids import id_array
from annotator.jobs.models import UNFINISHED, Job
from annotator.jobs.running import Run
from annotator.knowledge.labels import stored_settled
from annotator.projects.models import Project
from annotator.projects.revisions import raise_classes_revision
from annotator.rounds.candidates import Candidate, train_candidate
from annotator.rounds.features import active_body, unembedded_ids
from annotator.rounds.grouping.job import regroup_project
from annotator.rounds.job_kinds import DEEP_ROUND, EMBEDDING, EMBEDDING_SHARE, NEW_BODY, TRY_BODIES
from annotator.rounds.models import ModelVersion
from annotator.rounds.new_body.requests import consider_strong_body
from annotator.rounds.planning import replan
from annotator.rounds.pruning import prune_expired_contenders
from annotator.rounds.publishing import publish
from annotator.rounds.triggers import request_embedding, request_names
from annotator.rounds.versions import is_intact, latest_version
from training.learning.result import State

CORE_TAKERS = [kind.name for kind in (EMBEDDING, EMBEDDING_SHARE, NEW_BODY, TRY_BODIES, DEEP_ROUND)]


def run(job: Run) -> dict[str, int]:
    prune_expired_contenders()
    # Threads that wait for one another spin, and waste the cores that they share with embedding.
    crowded = Job.objects.filter(kind__in=CORE_TAKERS, state__in=UNFINISHED).exists()
    with threadpool_limits(1 if crowded else None):
        return _round(job.project)


def _round(project: Project) -> dict[str, int]:
    body = active_body(project)
    request_names(body)
    consider_strong_body(project)
    all_embedded = not len(unembedded_ids(body))
    if not all_embedded:
        request_embedding(body)
    planned = regroup_project(project, body, all_embedded)
    candidate = None if project.of_individuals else train_candidate(project, body)
    if candidate is None:
        return {}
    previous = version = latest_version(project)
    if not _is_current(previous, candidate):
        version = publish(candidate) if candidate.has_learned or previous else None
    if not planned:
        replan(candidate, previous.last_answer_id if previous else 0, all_embedded)
    _fill_in_examples(candidate)
    return {"version": version.number} if version else {}


def _is_current(version: ModelVersion | None, candidate: Candidate) -> bool:
    return (
        version is not None
        and version.body_id == candidate.body.pk
        and version.evidence_revision == candidate.totals["evidence_revision"]
        and version.image_count == len(candidate.features.image_ids)
        and is_intact(version)
        and stored_settled(version) is not None
    )


def _fill_in_examples(candidate: Candidate) -> None:
    """Give each class a thumbnail that somebody named and that the evidence still bears out."""
    fit, training_set = candidate.fit, candidate.training_set
    trusted = np.where((fit.state == State.ANSWERED) & (fit.unusable < 0.5), fit.label, -1)
    merit = fit.confidence.copy()
    merit[training_set.references] += 1
    rows = np.flatnonzero(trusted >= 0)
    rows = rows[np.argsort(-merit[rows], kind="stable")]
    outputs, first = np.unique(trusted[rows], return_index=True)
    class_ids, classes = (
        id_array(training_set.class_ids)[outputs],
        candidate.project.classes.current(),
    )
    examples = dict(classes.values_list("id", "example_image_id"))
    shown = training_set.row_of.many(examples.get(pk) or -1 for pk in class_ids.tolist())
    due, changed = (shown < 0) | (trusted[shown] != outputs), 0
    for class_id, best in zip(
        class_ids[due], training_set.image_ids[rows[first[due]]], strict=True
    ):
        changed += classes.filter(pk=class_id).update(example_image_id=int(best))
    if changed:
        raise_classes_revision(candidate.project)
