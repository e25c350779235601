"""Each source's error rates, estimated from how its answers sit with everything else."""

from collections.abc import Sequence

import numpy as np

from training.constants import USUAL_ERROR, USUAL_WEIGHT
from training.evidence import Answers, Channel, ErrorRates, Source

LEAST_ERROR = 1e-4  # no answer is a hard constraint
MOST_ERROR = 0.98


def estimate_rates(
    sources: Sequence[Source],
    judged: Sequence[tuple[Answers, np.ndarray]] = (),
) -> ErrorRates:
    """Posterior mean rates, given answers with the chance that each is wrong (an EM step)."""
    trials = np.array([source.checked for source in sources], dtype=float).reshape(-1, len(Channel))
    errors = np.array([source.failed for source in sources], dtype=float).reshape(-1, len(Channel))
    for answers, wrong in judged:
        if_right, if_wrong = answers.channels()
        np.add.at(trials, (answers.source, if_right), 1 - wrong)
        np.add.at(trials, (answers.source, if_wrong), wrong)
        np.add.at(errors, (answers.source, if_wrong), wrong)
    rates = (errors + USUAL_ERROR * USUAL_WEIGHT) / (trials + USUAL_WEIGHT)
    for index, source in enumerate(sources):
        if source.error_rate is not None:
            rates[index] = source.error_rate
    same, different, label = rates.clip(LEAST_ERROR, MOST_ERROR).T
    # At worst a person's answers say nothing: they are never read backwards.
    excess = np.maximum(same + different, 1)
    return ErrorRates(same / excess, different / excess, label)
