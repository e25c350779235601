"""A whole deep round in this process, for a notebook or the simulator."""

import copy
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.bodies.backbone import Backbone
from training.bodies.loading import load_backbone
from training.bodies.names import SMALL_NET
from training.deep.recipes import Tuning, recipes_for
from training.deep.trial import QuickRound, Trial, Verdict
from training.deep.tuning import tune
from training.embedding import embed
from training.evidence import Evidence
from training.learning import fit


@dataclass(frozen=True)
class Outcome:
    backbone: Backbone | None  # The one to switch to, if any.
    verdicts: dict[str, Verdict]  # By the name of each recipe tried.


def deep_round(
    backbone: Backbone,
    pixels: NDArray[np.uint8],
    features: np.ndarray,
    evidence: Evidence,
    validation: Evidence,
    class_count: int,
    rng: np.random.Generator,
    seconds: float = 300,
    flips: bool = True,
) -> Outcome:
    """Train on `evidence`, and return a new backbone only if it does better on `validation`.

    `pixels` [N, S, S, 3] and the present `features` [N, D] hold the images of both. No image that
    `validation` mentions is trained on, and `backbone` is left as it is. Raises `NotEnoughAnswers`.
    """
    trial = Trial(features, evidence, validation, repeatable_quick_round(class_count, rng), rng)
    pixels, verdicts = pixels[trial.rows], {}
    for recipe in recipes_for(backbone.spec.name, backbone.device.type):
        seed = int(rng.integers(2**31))
        if recipe.fresh:
            candidate = load_backbone(SMALL_NET, backbone.image_size, backbone.device, seed)
        else:
            candidate = copy.deepcopy(backbone)
        tune(
            candidate, pixels, trial.pairs, Tuning(recipe, seconds * recipe.time_share, flips, seed)
        )
        verdicts[recipe.name] = trial.judge(embed(candidate, pixels))
        if verdicts[recipe.name].wins:
            return Outcome(candidate, verdicts)
    return Outcome(None, verdicts)


def repeatable_quick_round(class_count: int, rng: np.random.Generator) -> QuickRound:
    """Every call gets the same random draws, so that chance favours neither backbone."""
    seed = rng.integers(2**63)
    return lambda features, evidence: fit(
        features, evidence, class_count, rng=np.random.default_rng(seed)
    )
