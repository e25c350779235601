"""Setting some training answers aside to judge by, where there are few validation answers."""

from dataclasses import replace

import numpy as np

from training.evidence import Answers, Evidence, OneOf, Pairs

SHARE = 0.25


def hold_out_answers(
    evidence: Evidence, row_count: int, rng: np.random.Generator
) -> tuple[list[Answers], np.ndarray]:
    """The labels and pairs about a share of the answered images, and the rows to copy.

    A trial trains on no row that a judging answer is about. So a pair's other image, often the
    example that a whole class hangs on, is judged by a copy of its row, from `row_count` on.
    """
    parts = [part for part in evidence.answers if isinstance(part, Pairs | OneOf) and len(part)]
    if not parts:
        return [], np.zeros(0, np.int64)
    mentions = np.concatenate([part.images.ravel() for part in parts])
    answered, counts = np.unique(mentions, return_counts=True)
    labels = evidence.labels()
    first_examples = labels[np.unique(labels[:, 1], return_index=True)[1], 0]
    # An image that many answers are about would take too many of them out of the training.
    spare = (counts <= 2 * np.median(counts)) & ~np.isin(answered, first_examples)
    chosen = rng.permutation(answered[spare])[: round(SHARE * len(answered))]

    held = [part.take(np.isin(part.images, chosen).sum(axis=1) > 0) for part in parts]
    copied = np.setdiff1d(Evidence(held).mentioned(), chosen)
    position = np.arange(row_count)
    position[copied] = row_count + np.arange(len(copied))
    # As from one source, so that a question that several people answered counts once.
    return [
        replace(part, images=position[part.images], source=np.zeros_like(part.source))
        for part in held
    ], copied
