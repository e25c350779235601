"""Numbers for groups that last from one round to the next."""

import numpy as np

NO_GROUP = 0


def carry_numbers(
    found: np.ndarray, before: np.ndarray, former: np.ndarray, taken: np.ndarray, next_number: int
) -> np.ndarray:
    """The number of each of the groups `found` [N], which are counted from 0.

    A number goes to the group that has most of the images that had it `before` [N]. A group that
    gets none takes back its images' `former` [N] one, unless that is in use or among those `taken`
    elsewhere. The rest get new ones, the largest first.
    """
    sizes = np.bincount(found)
    numbers, used = np.full(len(sizes), NO_GROUP), {NO_GROUP}
    for earlier, least_share in ((before, 0.0), (former, 0.5)):
        keys, shared = np.unique(found << 32 | earlier, return_counts=True)
        for place in np.lexsort((keys & 0xFFFFFFFF, -shared)):
            group, number = divmod(int(keys[place]), 2**32)
            if number in used or numbers[group] or shared[place] <= least_share * sizes[group]:
                continue
            numbers[group] = number
            used.add(number)
        used.update(taken.tolist())
    new = np.flatnonzero(numbers == NO_GROUP)
    numbers[new[np.argsort(-sizes[new], kind="stable")]] = next_number + np.arange(len(new))
    return numbers
