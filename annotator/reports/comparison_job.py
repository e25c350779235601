"""The worker's part of the comparison with full labels alone."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from django.db.models import Count, Min

from annotator.core.errors import Refusal
from annotator.images.models import ImageRole
from annotator.jobs.running import Run
from annotator.knowledge.statements import in_force
from annotator.projects.models import Project
from annotator.questions.models import Claim
from annotator.reports.answer_log import UNTIMED
from annotator.reports.audit import Audit, load_audit
from annotator.reports.comparison import LabelCurves, Strategy
from annotator.rounds.features import Features, active_body, load_features
from training.evaluation import labels_alone
from training.evaluation.scores import AuditSample
from training.simulation import Dataset

# These bound the job's cost, whatever the project's size.
MAX_POOL = 10_000
MAX_LABELS = 4_000
# The curves go this far past today's spending, so that they serve for a while.
HEADROOM = 2


@dataclass(frozen=True)
class Measured:
    method: str
    counts: list[int]
    scores: dict[str, labels_alone.Scores]
    available: int


def compare(run: Run) -> dict[str, Any]:
    project = run.project
    audit, features = load_audit(project), _features(project)
    embedded = np.isin(audit.image_ids, features.image_ids)
    if not embedded.any():
        raise Refusal("No audit image has been embedded yet, so there is nothing to compare on.")
    audit_x, sample = features.of(audit.image_ids[embedded]), audit.sample.take(embedded)
    free_labels, first_free_answer_id = _free_labels(project)
    wanted = min(MAX_LABELS, free_labels + HEADROOM * run.params["labels"])
    rng = np.random.default_rng(project.seed)

    pool_ids, pool_classes = _pool_truth(project, audit, features)
    if len(pool_ids) >= len(sample):
        classes = np.unique(np.append(pool_classes, sample.actual), return_inverse=True)[1]
        pool_y, audit_y = np.split(classes, [len(pool_ids)])
        data = Dataset(features.of(pool_ids), pool_y, audit_x, audit_y)
        measured = _simulate(run, data, wanted, rng)
    else:
        measured = _cross_validate(run, audit_x, sample, wanted, rng)
    curves = LabelCurves(
        method=measured.method,
        label_counts=measured.counts,
        scores=measured.scores,
        exhausted=wanted >= min(measured.available, MAX_LABELS),
        audit_count=len(sample),
        class_ids=np.unique(audit.class_ids).tolist(),
        free_labels=free_labels,
        first_free_answer_id=first_free_answer_id,
    )
    return asdict(curves)


def _features(project: Project) -> Features:
    """The body as it came, where its features are kept: a deep round's has learned from pairs."""
    body = active_body(project)
    alike = project.bodies.filter(source=body.source, image_size=body.image_size)
    untrained = alike.filter(trained=False, shards__isnull=False).order_by("-id").first()
    return load_features(untrained or body)


def _free_labels(project: Project) -> tuple[int, int]:
    labels = in_force(project).filter(
        answer__in=project.answers.filter(UNTIMED),
        claim=Claim.ONE_OF,
        image__role=ImageRole.POOL,
        image__excluded=False,
    )
    found = labels.aggregate(count=Count("image", distinct=True), first=Min("answer_id"))
    return found["count"], found["first"] or 0


def _pool_truth(project: Project, audit: Audit, features: Features) -> np.ndarray:
    """Ids and classes [2, n] of pool images with ground truth. Id order is a uniform shuffle."""
    images = project.images.filter(role=ImageRole.POOL, excluded=False, true_class__isnull=False)
    rows = images.order_by("id").values_list("id", "true_class_id")
    known = [(pk, audit.today[old]) for pk, old in rows if old in audit.today]
    truth = np.array(known, np.int64).reshape(-1, 2)
    return truth[np.isin(truth[:, 0], features.image_ids)][:MAX_POOL].T


def _simulate(run: Run, data: Dataset, wanted: int, rng: np.random.Generator) -> Measured:
    most = min(wanted, len(data.train_y))
    counts = labels_alone.doubling_counts(most)
    scores: dict[str, labels_alone.Scores] = {}

    def progress(labels: float) -> None:
        run.progress(len(scores) * most + int(labels), len(Strategy) * most)

    for strategy in Strategy.values if counts else []:
        name = strategy.replace("_", "-")
        scores[strategy] = labels_alone.simulate_labels(data, name, counts, rng, progress)
    return Measured("truth", counts, scores, len(data.train_y))


def _cross_validate(
    run: Run, features: np.ndarray, sample: AuditSample, wanted: int, rng: np.random.Generator
) -> Measured:
    folds = labels_alone.draw_folds(sample, rng)
    available = len(sample) - int(np.bincount(folds).max())
    most = min(wanted, available)
    counts = labels_alone.doubling_counts(most)
    scores = labels_alone.cross_validate(
        features, sample, folds, counts, rng, lambda labels: run.progress(int(labels), most)
    )
    return Measured("audit", counts, {Strategy.RANDOM.value: scores}, available)
