"""Asking whether a class that rests on its name alone is rightly named."""

import numpy as np

from training.constants import FIRST_LABELS, HEAD_START, PACE
from training.learning import Fit
from training.planning.history import History
from training.planning.request import KINDS, Rules

HIGHEST_BAR = 0.8  # in classes: a name that is nearly sure to mislead is due at any price
SUGGESTIONS = 3
LEAST_BELIEF = 1e-4


def examples_to_confirm(fit: Fit, history: History, rules: Rules) -> tuple[list[int], list[int]]:
    """A typical image for each such class, most pressing first: those due now, and the others.

    A wrong name costs a whole class. One is due when its label should put more images right for
    each second than the next comparisons would.
    """
    classes = fit.class_count
    if not fit.name_doubt.any():
        return [], []
    belief = fit.chances.matrix(LEAST_BELIEF).tocsc()
    at_stake = fit.name_doubt * np.maximum(belief.mean(axis=0)[:classes] * classes, 1)
    wrong = np.mean(1 - fit.confidence) * classes
    seconds = min((rules.price(k) / KINDS[k].candidates for k in rules.comparisons), default=np.inf)
    gain = PACE * wrong / (len(history.pairs) + HEAD_START * classes + 1)
    bar = min(gain * rules.price("label") / seconds, HIGHEST_BAR)
    bar *= len(fit.evidence.labels()) >= FIRST_LABELS
    askable = history.usable & history.free & ~history.named
    due, others = list[int](), list[int]()
    for index in np.argsort(-at_stake)[: np.count_nonzero(at_stake)]:
        span = slice(*belief.indptr[index : index + 2])
        rows = belief.indices[span]
        merit = belief.data[span] * (
            1 + fit.pool.typicality[rows] + (history.placed[rows] == index)
        )
        if len(rows) and askable[image := int(rows[np.argmax(merit * askable[rows])])]:
            askable[image] = False
            (due if at_stake[index] > bar else others).append(image)
    return due, others


def suggestions(fit: Fit, image: int) -> tuple[int, ...]:
    """The image's likeliest classes, as far as they are plausible."""
    belief = (fit.chances.of(image) * fit.known)[: fit.class_count]
    return tuple(int(k) for k in np.argsort(-belief)[:SUGGESTIONS] if belief[k] > 0.01)
