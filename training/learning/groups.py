"""What the answers alone establish: groups, and how each image's class is known."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from training.constants import DOUBT
from training.evidence import Answers, ClassSets, OneOf, Pairs
from training.learning.arrays import table
from training.learning.result import State


def find_groups(
    best: np.ndarray, classes: int, judged: Sequence[tuple[Answers, np.ndarray]], class_count: int
) -> tuple[np.ndarray, np.ndarray]:
    """[N] group and [N] state, from the likeliest of `classes` and the judged answers."""
    count = len(best)
    trusted = [answers.take(wrong < DOUBT) for answers, wrong in judged]
    pairs = [answers for answers in trusted if isinstance(answers, Pairs)]
    answered = np.zeros(count, dtype=bool)
    for answers in trusted:
        if isinstance(answers, OneOf):
            images = answers.images[:, 0]
            answered[images[answers.full_labels() == best[images]]] = True
    same = np.concatenate([np.zeros((0, 2), int), *(part.images[part.same] for part in pairs)])
    same = same[best[same[:, 0]] == best[same[:, 1]]]
    group = _components(same, answered, best, classes)
    eliminated = _eliminated(trusted, group, classes, best)
    if eliminated.any():
        group = _components(same, answered | eliminated, best, classes)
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
    shape, everyone = (len(best), classes), np.arange(len(best))
    denied, allowed = (sparse.csr_array(shape, dtype=np.float32) for _ in range(2))
    lists = np.zeros(len(best), dtype=np.int64)
    for answers in trusted:
        if isinstance(answers, Pairs):
            different = answers.images[~answers.same]
            image, other = np.concatenate([different, different[:, ::-1]]).T
            placed = (group[other] >= 0) & (group[other] < classes)
            denied += table(image[placed], group[other[placed]], 1, shape)
        elif isinstance(answers, ClassSets):
            row, column = answers.classes.nonzero()
            named = table(answers.images[row, 0], column, 1, shape)
            if isinstance(answers, OneOf):
                allowed += named
                lists += np.bincount(answers.images[:, 0], minlength=len(best))
            else:
                denied += named
    # Where answers list the classes that an image may have, only those on every list are left.
    image, column = (allowed := allowed.tocoo()).coords
    left = (allowed.data == lists[image]) & (_values(denied, image, column) == 0)
    only = np.bincount(image[left], minlength=len(best)) == 1
    only &= np.isin(everyone, image[left & (column == best[image])])
    last = np.flatnonzero((lists == 0) & (np.diff(denied.indptr) == classes - 1))
    only[last] = _values(denied, last, best[last]) == 0
    return only & (classes > 1)


def _values(matrix: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return matrix[rows, columns] if len(rows) else np.zeros(0)
