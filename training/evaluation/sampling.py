"""Keeping an audit uniform when some images were more likely to be labelled than others.

Audit images stand in a random order, so the first few are a uniform sample if nearly all of them
were shown to somebody. Labels further on exist only for a favoured part, such as one import.
"""

import numpy as np

# A sample may lack this share of its labels, which can move a figure by as much at worst.
MOST_MISSING = 0.05
# Questions that people still hold leave a few gaps in any sample.
HARMLESS_GAPS = 5
# Even an uneven sample keeps this many, so that there is a figure while its gaps are filled.
FEWEST_KEPT = 100


def fair_reach(shown: np.ndarray) -> int:
    """How many images from the front make the sample, given which [N] were shown to somebody."""
    ends = np.flatnonzero(shown) + 1
    counts = np.arange(1, len(ends) + 1)
    usable = (counts <= FEWEST_KEPT) | (ends - counts <= MOST_MISSING * ends)
    return int(ends[usable].max(initial=0))


def is_uneven(shown: np.ndarray) -> bool:
    """Whether a sample [n] has too many gaps to stand for all the images."""
    return bool(np.count_nonzero(~shown) > max(HARMLESS_GAPS, MOST_MISSING * len(shown)))
