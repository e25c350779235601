"""Telling careless people from careful ones, by comparing the two as hypotheses.

The planner asks where the model is least sure, so one answer hardly shows whether it is wrong, and
EM needs many steps to move from "careful" to "always says same". This gets there in one.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp

from training.constants import CARELESS_SHARE, SURE_ODDS
from training.evidence import Pairs, Source
from training.learning.arrays import softmax

BINS = 40
LEAST_PAIRS = 15  # to be the colleague that others are held against

# The model's own misfit passes for error, so careful people can seem to err 15% of the time.
_LOW, _ANY = (0.01, 0.04, 0.15), (0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.9, 0.98)
# Habits [H, 2]: the chances of missing "same" and of missing "different".
CAREFUL = np.array([(a, b) for a in _LOW for b in _LOW])
CARELESS = np.array(
    [(a, b) for a in _ANY for b in _ANY if 0.5 <= a + b <= 1]
    # Slipping either way alike, and pressing one key, are the usual ways to be careless.
    + [(0.25, 0.25), (0.3, 0.3), (0.4, 0.4), (0.5, 0.5), (0.02, 0.98), (0.98, 0.02)] * 8
)


def find_careless(
    sources: Sequence[Source], pairs: Pairs, agreement: np.ndarray
) -> dict[int, np.ndarray]:
    """For each source that is plainly careless, its two error rates on pairs.

    `agreement` [M] is each pair's chance of being the same, judged without its answer. A model
    that fits badly makes everybody look careless, so the odds must beat the best colleague's.
    """
    counts = np.zeros((len(sources), 2, BINS))
    bins = np.minimum(agreement * BINS, BINS - 1).astype(int)
    np.add.at(counts, (pairs.source, pairs.same.astype(int), bins), 1)
    careful, careless = (_log_likelihood(sources, counts, each) for each in (CAREFUL, CARELESS))
    odds = logsumexp(careless, axis=1, b=CARELESS_SHARE / len(CARELESS))
    odds -= logsumexp(careful, axis=1, b=(1 - CARELESS_SHARE) / len(CAREFUL))
    estimated = np.array([source.error_rate is None for source in sources], dtype=bool)
    busy = estimated & (counts.sum(axis=(1, 2)) >= LEAST_PAIRS)
    bar = max(odds.min(where=busy, initial=np.inf), 0) + np.log(SURE_ODDS)
    rates = softmax(careless) @ CARELESS
    return {int(index): rates[index] for index in np.flatnonzero(estimated & (odds > bar))}


def _log_likelihood(
    sources: Sequence[Source], counts: np.ndarray, habits: np.ndarray
) -> np.ndarray:
    """[S, H] of each source's checks, and of its answers counted by key and by agreement."""
    agreement = (np.arange(BINS)[:, None] + 0.5) / BINS
    says_same = agreement * (1 - habits[:, 0]) + (1 - agreement) * habits[:, 1]
    checked = np.array([source.checked[:2] for source in sources]).reshape(-1, 2)
    failed = np.array([source.failed[:2] for source in sources]).reshape(-1, 2)
    checks = failed @ np.log(habits.T) + (checked - failed) @ np.log(1 - habits.T)
    return checks + counts[:, 0] @ np.log(1 - says_same) + counts[:, 1] @ np.log(says_same)
