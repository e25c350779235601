"""What the answers alone establish: groups, and how each image's class is known."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from training.constants import DOUBT
from training.evidence import Answers, ClassSets, OneOf, Pairs
from training.learning.result import State


def find_groups(
    belief: np.ndarray, judged: Sequence[tuple[Answers, np.ndarray]], class_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """[N] group and [N] state, from beliefs [N, K] and answers with their chance of being wrong."""
    count, best = len(belief), belief.argmax(axis=1)
    trusted = [answers.take(wrong < DOUBT) for answers, wrong in judged]
    pairs = [answers for answers in trusted if isinstance(answers, Pairs)]
    answered = np.zeros(count, dtype=bool)
    for answers in trusted:
        if isinstance(answers, OneOf):
            images = answers.images[:, 0]
            answered[images[answers.full_labels() == best[images]]] = True
    same = np.concatenate([np.zeros((0, 2), int), *(part.images[part.same] for part in pairs)])
    same = same[best[same[:, 0]] == best[same[:, 1]]]
    group = _components(same, answered, best, belief.shape[1])
    eliminated = _eliminated(trusted, group, belief.shape[1], best)
    if eliminated.any():
        group = _components(same, answered | eliminated, best, belief.shape[1])
    state = np.where((group >= 0) & (group < class_count), State.INFERRED, State.PREDICTED)
    state[answered & (best < class_count)] = State.ANSWERED
    return group, state.astype(np.int8)


def _components(same: np.ndarray, placed: np.ndarray, best: np.ndarray, classes: int) -> np.ndarray:
    """Connected components, each placed image tied to its class. Classes keep their numbers."""
    ties = np.column_stack([best[placed], classes + np.flatnonzero(placed)])
    edges = np.concatenate([ties, classes + same])
    size = classes + len(best)
    links = sparse.coo_array((np.ones(len(edges)), (edges[:, 0], edges[:, 1])), (size, size))
    component = connected_components(links, directed=False)[1]
    first_node = np.unique(component, return_index=True)[1][component]
    return np.where(np.bincount(component)[component] > 1, first_node, -1)[classes:]


def _eliminated(
    trusted: Sequence[Answers], group: np.ndarray, classes: int, best: np.ndarray
) -> np.ndarray:
    """[N] whether the answers rule out every class but the likeliest."""
    excluded = np.zeros((len(group), classes), dtype=bool)
    for answers in trusted:
        if isinstance(answers, Pairs):
            different = answers.images[~answers.same]
            image, other = np.concatenate([different, different[:, ::-1]]).T
            placed = (group[other] >= 0) & (group[other] < classes)
            excluded[image[placed], group[other[placed]]] = True
        elif isinstance(answers, ClassSets):
            row, column = np.nonzero(~answers.members(classes))
            excluded[answers.images[row, 0], column] = True
    left = classes - excluded.sum(axis=1)
    return (left == 1) & (classes > 1) & ~excluded[np.arange(len(best)), best]
