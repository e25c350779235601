"""Noticing that a batch of images is unlike the project's, so that its accuracy may not hold."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import mannwhitneyu

LEAST_EXAMPLES = 20
# How often one of the batch must lie farther out than one of the project's. Chance gives a half.
FARTHER_SHARE = 2 / 3
SIGNIFICANCE = 0.01


def distance_warning(examples: np.ndarray, familiarity: Sequence[float]) -> str | None:
    """`examples` [m, D] are unit vectors, and `familiarity` each image's cosine to the nearest."""
    if len(examples) < LEAST_EXAMPLES or not len(familiarity):
        return None
    directions = examples.astype(np.float32)
    cosines = directions @ directions.T
    np.fill_diagonal(cosines, -1)
    own = cosines.max(axis=1)
    farther, chance = mannwhitneyu(own, familiarity, alternative="greater", method="asymptotic")
    if farther < FARTHER_SHARE * len(own) * len(familiarity) or chance > SIGNIFICANCE:
        return None
    return (
        "These images lie farther from the project's images than those do from each other: their "
        f"typical likeness to the nearest is {np.median(familiarity):.2f}, against "
        f"{np.median(own):.2f}. Accuracy on them may be well below the project's figure. To "
        "measure it, import some with their classes as test images."
    )
