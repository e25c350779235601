"""Each source's error rates, estimated from how its answers sit with everything else."""

from collections.abc import Mapping, Sequence

import numpy as np

from training.evidence import Answers, Channel, ErrorRates, Source

USUAL_ERROR = 0.03
USUAL_WEIGHT = 15  # as if a newcomer had given this many answers at the usual rate
LEAST_ERROR = 1e-4  # no answer is a hard constraint
MOST_ERROR = 0.98
SHARED_ERROR = 0.08
CARELESS = 0.2


def estimate_rates(
    sources: Sequence[Source],
    judged: Sequence[tuple[Answers, np.ndarray]] = (),
    classes_unsure: bool = False,
    found_careless: Mapping[int, np.ndarray] | None = None,
) -> ErrorRates:
    """Posterior mean rates, given answers with the chance that each is wrong (an EM step).

    While classes may be missing or split in two, that misfit looks like error on everyone's part.
    With `classes_unsure`, a high rate that even the best busy source shares is put down to it.
    `found_careless` gives some sources' two rates on pairs, in place of that step.
    """
    trials = np.array([source.checked for source in sources], dtype=float).reshape(-1, len(Channel))
    errors = np.array([source.failed for source in sources], dtype=float).reshape(-1, len(Channel))
    for answers, wrong in judged:
        if_right, if_wrong = answers.channels()
        np.add.at(trials, (answers.source, if_right), 1 - wrong)
        np.add.at(trials, (answers.source, if_wrong), wrong)
        np.add.at(errors, (answers.source, if_wrong), wrong)
    rates = (errors + USUAL_ERROR * USUAL_WEIGHT) / (trials + USUAL_WEIGHT)
    for index, habit in (found_careless or {}).items():
        rates[index, [Channel.SAME, Channel.DIFFERENT]] = habit
    # Labels are too few to expose a careless person soon, but their comparisons are many.
    careless = rates[:, [Channel.SAME, Channel.DIFFERENT]].max(axis=1).clip(max=0.5)
    suspected = (errors[:, Channel.LABEL] + careless * USUAL_WEIGHT) / (
        trials[:, Channel.LABEL] + USUAL_WEIGHT
    )
    rates[careless > CARELESS, Channel.LABEL] = suspected[careless > CARELESS]
    if classes_unsure:
        estimated = np.array([source.error_rate is None for source in sources], dtype=bool)
        busy = (trials >= USUAL_WEIGHT) & estimated[:, None]
        misfit = (rates.min(axis=0, where=busy, initial=1) - SHARED_ERROR).clip(0)
        rates -= misfit * busy
    for index, source in enumerate(sources):
        if source.error_rate is not None:
            rates[index] = source.error_rate
    same, different, label = rates.clip(LEAST_ERROR, MOST_ERROR).T
    # At worst a person's answers say nothing: they are never read backwards.
    excess = np.maximum(same + different, 1)
    return ErrorRates(same / excess, different / excess, label)
