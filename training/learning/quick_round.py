"""The quick round, from evidence to a `Fit`."""

from dataclasses import replace

import numpy as np

from training.constants import REBALANCING
from training.evidence import ErrorRates, Evidence, OneOf, Pairs, Source
from training.heads import HEADS
from training.learning.arrays import shares, unit
from training.learning.calibration import calibrate_pairs, matching_sharpness
from training.learning.groups import find_groups
from training.learning.head import fit_soft_head
from training.learning.inference import Inference, infer
from training.learning.lessons import Lessons
from training.learning.model import NEVER, QuickModel, pair_clues
from training.learning.names import Names
from training.learning.pool import Pool
from training.learning.projection import learn_projection
from training.learning.result import Fit
from training.learning.unnamed import find_anchors
from training.learning.unusable import chance_unusable

SPARE_CLASSES = 3  # empty columns, so that two novel images may be alike or not
CALIBRATION_ROWS = 3000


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
    if head not in ("marginal", *HEADS):
        raise ValueError(f"The head is one of marginal, {', '.join(HEADS)}: {head}.")
    pool = features if isinstance(features, Pool) else Pool.build(features, rng)
    evidence.check(len(pool), class_count)
    new_classes = new_classes or class_count == 0
    counted = evidence.counted()
    names = Names.weigh(pool, counted)
    counted, anchors = _with_unnamed(pool, counted, class_count, new_classes, names)
    columns = class_count + len(anchors) + SPARE_CLASSES * new_classes
    inference = infer(pool, counted, columns, rng, names)
    unusable = chance_unusable(pool, evidence)
    group, state = find_groups(inference.belief, inference.judged, class_count)
    lessons = Lessons.choose(inference, unusable < 0.5, rng)
    model, losses = _train(pool, counted.pairs(), inference, lessons, head, rng)
    return Fit(
        model=replace(model, class_count=class_count),
        pool=pool,
        evidence=evidence,
        new_classes=new_classes,
        belief=inference.belief,
        known=inference.known,
        name_doubt=names.doubt(inference.belief) if names else np.zeros(class_count),
        anchors=anchors,
        state=state,
        group=group,
        unusable=unusable,
        rates=inference.rates.first(len(evidence.all_sources())),
        wrong=_chances_wrong(evidence, inference),
        losses=losses,
    )


def _with_unnamed(
    pool: Pool, evidence: Evidence, class_count: int, new_classes: bool, names: Names | None
) -> tuple[Evidence, np.ndarray]:
    """The evidence, plus an exact label for the founding image of each unnamed class."""
    if not new_classes and evidence.exemplified(class_count).all():
        return evidence, np.zeros(0, dtype=np.int64)
    anchors, sources = find_anchors(pool.points, evidence, class_count), evidence.all_sources()
    anchors = names.unclaimed(anchors) if names else anchors
    founding = OneOf.of((row, [class_count + n], len(sources)) for n, row in enumerate(anchors))
    answers, sources = [*evidence.answers, founding], [*sources, Source(error_rate=0)]
    return replace(evidence, answers=answers, sources=sources), anchors


def _train(
    pool: Pool,
    pairs: Pairs,
    inference: Inference,
    lessons: Lessons,
    head: str,
    rng: np.random.Generator,
) -> tuple[QuickModel, list[float]]:
    """The two steps: the projection from pairs, then the head on the frozen projection."""
    known, fixed = inference.known, pool.feature_map
    verdicts = [wrong for answers, wrong in inference.judged if isinstance(answers, Pairs)]
    trust = 1 - np.concatenate([np.zeros(0), *verdicts])
    metric = learn_projection(pool.points, pairs, trust, lessons.rows, lessons.targets)
    weight = np.zeros((len(known), len(metric)), dtype=np.float32)
    bias, losses = np.where(known, 0, NEVER).astype(np.float32), list[float]()
    if known.sum() > 1 and len(lessons.rows):
        projected = unit(pool.points[lessons.rows] @ metric)
        weight[known], bias[known], losses = _fit_head(head, projected, lessons, rng)
        sample = rng.permutation(len(projected))[:CALIBRATION_ROWS]
        logits = projected[sample] @ weight[known].T + bias[known]
        held_out = shares(inference.prior[lessons.rows[sample]][:, known])
        sharpness = matching_sharpness(logits, held_out)
        weight, bias[known] = weight * sharpness, bias[known] * sharpness
        if inference.frequency is not None:
            bias[known] -= REBALANCING * inference.frequency
    recent = pairs.take(np.arange(len(pairs))[-CALIBRATION_ROWS:])
    first, second = (unit(pool.points[rows] @ metric) for rows in recent.images.T)
    agreement = inference.prior[recent.images].prod(axis=1).sum(axis=1)
    same_weights = calibrate_pairs(pair_clues(first, second, agreement), recent.same)
    learned = (fixed.projection @ metric, fixed.offset @ metric, weight, bias)
    model = QuickModel(fixed.mean, fixed.basis, fixed.landmarks, *learned, len(known), same_weights)
    return model, losses


def _fit_head(
    head: str, projected: np.ndarray, lessons: Lessons, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, list[float]]:
    if head == "marginal":
        return fit_soft_head(projected, lessons.targets)
    from training.heads.fit import fit_head  # The default head needs none of their solvers.

    return *fit_head(head, projected, lessons.log_likelihood, rng), []


def _chances_wrong(evidence: Evidence, inference: Inference) -> tuple[np.ndarray, ...]:
    verdicts = iter(inference.judged)
    even = ErrorRates(*np.full((3, len(inference.rates.same)), 0.5))
    chances = []
    for answers in evidence.answers:
        counted, wrong = answers.counted(), np.zeros(len(answers))
        if counted.any():
            wrong[counted] = next(verdicts)[1]
        if not counted.all():
            # A repeat adds no likelihood: at even odds, the beliefs alone judge it.
            repeats = answers.take(~counted)
            wrong[~counted] = repeats.chance_wrong(inference.belief[repeats.images], even)
        chances.append(wrong)
    return tuple(chances)
