"""From database ids to the row numbers that arrays use."""

from collections.abc import Iterable

import numpy as np


def id_array(ids: Iterable[int]) -> np.ndarray:
    return ids if isinstance(ids, np.ndarray) else np.fromiter(ids, np.int64)


def rows_in(known: np.ndarray, ids: Iterable[int], order: np.ndarray | None = None) -> np.ndarray:
    """Each id's position in `known`, or -1. `order` sorts `known`, where it is not sorted."""
    wanted = id_array(ids)
    if not len(known):
        return np.full(wanted.shape, -1)
    places = np.searchsorted(known, wanted, sorter=order).clip(max=len(known) - 1)
    rows = places if order is None else order[places]
    return np.where(known[rows] == wanted, rows, -1)
