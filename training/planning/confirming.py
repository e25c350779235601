"""Asking whether a class that rests on its name alone is rightly named."""

from collections.abc import Iterator

import numpy as np

from training.learning import Fit
from training.planning.history import History
from training.planning.request import GRID_SIZE, Rules

PAIR_REACH = 4.0  # the images that a comparison puts right, for each that it is about
NEXT_COMPARISONS = 50
SUGGESTIONS = 3


def examples_to_confirm(fit: Fit, history: History, rules: Rules) -> tuple[list[int], list[int]]:
    """A typical image for each such class, most pressing first: those due now, and the others.

    A wrong name costs a whole class. One is due when its label should put more images right for
    each second than the next comparisons would.
    """
    at_stake = fit.name_doubt * fit.belief[:, : fit.class_count].sum(axis=0)
    doubts = np.sort(1 - fit.confidence[history.open])[-NEXT_COMPARISONS:]
    kind = "grid" if rules.allows("grid") else "pair"
    seconds = rules.price(kind) / (GRID_SIZE if kind == "grid" else 1)
    bar = PAIR_REACH * doubts.sum() / NEXT_COMPARISONS * rules.price("label") / seconds
    askable = history.usable & history.free & ~history.named
    due, others = [], []
    for index in np.argsort(-at_stake)[: np.count_nonzero(at_stake)]:
        merit = fit.belief[:, index] * (1 + fit.pool.typicality + (history.placed == index))
        if askable[image := int(np.argmax(merit * askable))]:
            askable[image] = False
            (due if at_stake[index] > bar or rules.labels_only else others).append(image)
    return due, others


def suggestions(fit: Fit, image: int) -> tuple[int, ...]:
    """The image's likeliest classes, as far as they are plausible."""
    belief = fit.belief[image, : fit.class_count] * fit.known[: fit.class_count]
    return tuple(int(k) for k in np.argsort(-belief)[:SUGGESTIONS] if belief[k] > 0.01)
