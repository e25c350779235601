"""Images that an untrained net cannot sort, and a briefly trained one can."""

from dataclasses import replace

import numpy as np

from training.deep.recipes import NEW_SMALL_NET

BRIEF_SMALL_NET = replace(NEW_SMALL_NET, batch_size=16, most_epochs=1)


def stripes(count, rng):
    """Pixels and labels. Class 0 has faint upright stripes, class 1 level ones; colour is noise."""
    labels = np.arange(count) % 2
    waves = 25 * np.sin(np.arange(32) * 2.2 + rng.uniform(0, 7, (count, 1)))
    pattern = np.where(labels[:, None, None] == 0, waves[:, None, :], waves[:, :, None])
    return (pattern[..., None] + rng.uniform(40, 215, (count, 1, 1, 3))).astype(np.uint8), labels
