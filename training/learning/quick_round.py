"""The quick round, from evidence to a `Fit`."""

from dataclasses import replace

import numpy as np

from training.evidence import Answers, Evidence, OneOf, Source
from training.learning.arrays import softmax, unit
from training.learning.calibration import calibrate_pairs
from training.learning.groups import find_groups
from training.learning.head import fit_soft_head
from training.learning.inference import Inference, infer, sureness
from training.learning.model import QuickModel, pair_clues
from training.learning.pool import Pool
from training.learning.projection import learn_projection
from training.learning.reliability import estimate_rates
from training.learning.result import Fit
from training.learning.unnamed import find_anchors
from training.learning.unusable import chance_unusable

SPARE_CLASSES = 3
MOST_UNANSWERED = 4000
UNANSWERED_WEIGHT = 2000
PENALTY = 0.03
NEVER = -30.0


def fit(
    features: Pool | np.ndarray,
    evidence: Evidence,
    class_count: int,
    *,
    rng: np.random.Generator,
    head: str = "marginal",
    new_classes: bool = False,
) -> Fit:
    """Learn from `evidence` about a pool, given as raw features [N, D] or as a kept `Pool`.

    `new_classes` says that classes may exist beyond the `class_count` named ones.
    """
    pool = features if isinstance(features, Pool) else Pool.build(features, rng)
    evidence.check(len(pool), class_count)
    new_classes = new_classes or class_count == 0
    counted, anchors = _with_unnamed(pool, evidence.counted(), class_count, new_classes)
    classes = class_count + len(anchors) + SPARE_CLASSES * new_classes
    inference = infer(pool, counted, classes, rng)
    belief, judged = inference.belief(), inference.judged()
    unusable = chance_unusable(pool, evidence, rng)
    group, state = find_groups(belief, judged, class_count)
    model, losses = _train(pool, counted, inference, belief, unusable, class_count, head, rng)
    count = len(evidence.all_sources())
    rates = inference.rates
    return Fit(
        model=model,
        pool=pool,
        evidence=evidence,
        new_classes=new_classes,
        belief=belief,
        known=inference.known,
        anchors=anchors,
        state=state,
        group=group,
        unusable=unusable,
        rates=type(rates)(rates.same[:count], rates.different[:count], rates.label[:count]),
        wrong=_chances_wrong(evidence, inference, belief, judged),
        losses=losses,
    )


def _with_unnamed(
    pool: Pool, evidence: Evidence, class_count: int, new_classes: bool
) -> tuple[Evidence, np.ndarray]:
    """The evidence, plus an exact label for the founding image of each unnamed class."""
    sources = evidence.all_sources()
    if not new_classes and len(np.unique(evidence.labels()[:, 1])) == class_count:
        return evidence, np.zeros(0, dtype=np.int64)
    anchors = find_anchors(pool.points, evidence, class_count, estimate_rates(sources))
    founding = OneOf.of((row, [class_count + n], len(sources)) for n, row in enumerate(anchors))
    answers, sources = [*evidence.answers, founding], [*sources, Source(error_rate=0)]
    return replace(evidence, answers=answers, sources=sources), anchors


def _chances_wrong(
    evidence: Evidence,
    inference: Inference,
    belief: np.ndarray,
    judged: list[tuple[Answers, np.ndarray]],
) -> tuple[np.ndarray, ...]:
    verdicts = iter(judged)
    chances = []
    for answers in evidence.answers:
        counted, wrong = answers.counted(), np.zeros(len(answers))
        if counted.any():
            wrong[counted] = next(verdicts)[1]
        if not counted.all():
            # A repeat adds no likelihood: at even odds, the beliefs alone judge it.
            repeats, even = answers.take(~counted), np.full_like(inference.rates.same, 0.5)
            wrong[~counted] = repeats.chance_wrong(
                belief[repeats.images], type(inference.rates)(even, even, even)
            )
        chances.append(wrong)
    return tuple(chances)


def _train(pool, evidence, inference, belief, unusable, class_count, head, rng):
    rows, known = inference.graph.rows, inference.known
    others = np.setdiff1d(np.flatnonzero(unusable < 0.5), rows)
    others = rng.permutation(others)[:MOST_UNANSWERED]
    weight_each = min(UNANSWERED_WEIGHT / max(len(others), 1), 0.5)
    targets = np.concatenate([sureness(belief[rows]), weight_each * sureness(belief[others])])
    taught, targets = np.concatenate([rows, others]), targets[:, known]
    pairs = evidence.pairs()
    trust = 1 - pairs.chance_wrong(belief[pairs.images], inference.rates)
    projection = learn_projection(pool.points, pairs, trust, taught, targets)
    fixed = pool.feature_map
    offset = fixed.offset @ projection
    projected = unit(pool.points[taught] @ projection)
    weight = np.zeros((len(known), len(offset)), dtype=np.float32)
    bias = np.where(known, 0, NEVER).astype(np.float32)
    losses = []
    if known.sum() > 1 and head == "marginal":
        weight[known], bias[known], losses = fit_soft_head(projected, targets, PENALTY)
    elif known.sum() > 1:
        from training.heads.fit import fit_head

        likelihood = inference.graph.log_likelihood[:, known]
        name = head.replace("_", "-")
        weight[known], bias[known] = fit_head(name, projected[: len(rows)], likelihood, rng)
    recent = pairs.take(np.arange(len(pairs))[-3000:])
    ends = projected[np.searchsorted(rows, recent.images)]
    chances = inference.prior[recent.images]
    clues = pair_clues(ends[:, 0], ends[:, 1], np.sum(chances[:, 0] * chances[:, 1], axis=1))
    same_weights = calibrate_pairs(clues, recent.same)
    return QuickModel(
        fixed.mean,
        fixed.basis,
        fixed.landmarks,
        fixed.projection @ projection,
        offset,
        weight,
        bias,
        class_count,
        same_weights,
    ), losses
