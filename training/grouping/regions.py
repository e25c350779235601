"""Large projects: a round looks again at only those groups that need it, and their neighbours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from training.grouping.clustering import NEAREST_GROUPS, Clustering, cluster
from training.grouping.joining import NO_MARK, Clusters
from training.grouping.numbering import NO_GROUP
from training.grouping.parts import Links, Parts
from training.grouping.result import Grouping
from training.grouping.said import Said
from training.grouping.space import sums_by
from training.learning.arrays import unit
from training.learning.index import index_for, nearest
from training.learning.neighbours import cell_centres, most_similar

REGION = 6000
MOST_MEMBERS = 300  # of one group in a region, beside those that somebody has spoken of
CELL = 3000
CANDIDATES = 3000
SOUGHT_AT_ONCE = 200
NO_LINKS = Links(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))


@dataclass(frozen=True, eq=False)
class Census:
    """The groups as they stand, in the order of their numbers."""

    grouping: Grouping
    reduced: np.ndarray

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.flatnonzero(np.bincount(self.grouping.placing.group))

    @cached_property
    def of(self) -> np.ndarray:
        group = self.grouping.placing.group
        return (np.cumsum(np.bincount(group) > 0) - 1)[group]

    @cached_property
    def groups(self) -> Parts:
        """Nearly the sums of their points: one scale stands in for each point's own length."""
        metric, sizes = self.grouping.space.metric, np.bincount(self.of).astype(np.float32)
        some = self.reduced[:: len(self.reduced) // 1000 + 1] @ metric
        length = max(np.linalg.norm(some, axis=1).mean(), 1e-6)
        sums = sums_by(self.of, self.reduced, len(sizes)) @ (metric / length)
        return Parts(sums, sizes, np.arange(len(sizes)))


def place_new(grouping: Grouping, reduced: np.ndarray) -> int:
    """Give each new image a number, by appearance alone. Returns the next number that is free."""
    placing, space = grouping.placing, grouping.space
    new = np.flatnonzero(placing.group == NO_GROUP)
    census = Census(grouping, reduced)
    known = census.groups.take(census.numbers != NO_GROUP)
    if len(new) > CELL:
        owner, parts = _cluster_by_cell(grouping, reduced, new)
    else:
        owner, parts = np.arange(len(new)), Parts.singles(space.finish(reduced[new]))

    both = Parts.joined(known, parts)
    means, rows = unit(both.sums), np.arange(len(both.sizes))
    old, added = np.split(rows, [len(known.sizes)])
    index = index_for(means) if len(added) > CELL else None
    near = nearest(means[added], means, NEAREST_GROUPS, index, added)[0]

    def merit(one: Parts, other: Parts, support: np.ndarray) -> np.ndarray:
        return (grouping.likeness.log_odds(one, other) > 0) * (2 + one.similarity(other))

    clusters = Clusters(means, both._replace(faces=rows))
    clusters.join(Links.to_nearest(added, near), merit, np.where(rows < len(old), rows, NO_MARK))
    numbers = np.full(len(rows), NO_GROUP)
    numbers[clusters.of[old]] = census.numbers[census.numbers != NO_GROUP]
    founded = np.setdiff1d(clusters.of, clusters.of[old])
    numbers[founded] = grouping.next_number + np.arange(len(founded))
    placing.group[new] = numbers[clusters.of[added]][owner]
    placing.confidence[new] = 0.5  # until a round looks at the image's group
    return grouping.next_number + len(founded)


def _cluster_by_cell(
    grouping: Grouping, reduced: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, Parts]:
    """Each row's part, and the parts. An individual may have a part in each of several cells."""
    rng = np.random.default_rng(0)
    count = -(-len(rows) // CELL)
    centres = cell_centres(reduced[rng.permutation(rows)[: 60 * count]], count, rng)
    chunks = np.array_split(rows, count)
    cell = np.concatenate([most_similar(reduced[each], centres, 1)[:, 0] for each in chunks])
    owner, parts, total = np.zeros(len(rows), np.int64), [], 0
    for number in np.unique(cell):
        whole = np.flatnonzero(cell == number)
        for places in np.array_split(whole, -(-len(whole) // (2 * CELL))):
            points, unnamed = grouping.space.finish(reduced[rows[places]]), np.full(len(places), -1)
            found = cluster(points, NO_LINKS, unnamed, grouping.likeness)
            owner[places] = total + found.of
            parts.append(Parts.of(points, found.of))
            total += len(parts[-1].sizes)
    return owner, Parts.joined(*parts)


def next_region(
    grouping: Grouping, reduced: np.ndarray, said: Said, news: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The rows to look at, and [N] the images whose groups have their neighbours among those.

    Groups with `news` [N] come first, then those with the best questions.
    """
    placing, census = grouping.placing, Census(grouping, reduced)
    groups, of = census.groups, census.of
    urgency = np.zeros(len(groups.sizes))
    np.maximum.at(urgency, of, np.where(news, 2e30, placing.worth.clip(max=1e30)))
    wanted = np.argsort(-urgency, kind="stable")[: min(CANDIDATES, np.count_nonzero(urgency))]
    answered = Links(said.pairs.images[:, 0], said.pairs.images[:, 1], np.zeros(len(said.pairs)))
    tied = answered.take(said.pairs.same | (news[answered.first] & news[answered.second]))
    tied = Links.joined(tied, said.ties()).between(of)

    inside, central, size = set[int](), [], 0.0
    for group, neighbours in _with_neighbours(groups, wanted):
        partners = tied.take((tied.first == group) | (tied.second == group)).ends().tolist()
        added = {group, *neighbours, *partners} - inside - {-1}
        size += groups.sizes[list(added)].clip(max=MOST_MEMBERS).sum()
        inside |= added
        central.append(group)
        if size >= REGION:
            break
    rows = np.flatnonzero(np.isin(of, list(inside)))
    # Of a huge group: those that wait, and a sample.
    draw = np.random.default_rng(int(placing.heard.sum()) % 2**32).random(len(rows))
    order = np.lexsort((draw, -placing.worth[rows].clip(max=1e30) * (draw < 0.5), of[rows]))
    rank = np.arange(len(rows)) - np.searchsorted(of[rows][order], of[rows][order])
    spoken_of = (news | (placing.heard != 0))[rows[order]]
    return np.sort(rows[order][(rank < MOST_MEMBERS) | spoken_of]), np.isin(of, central)


def _with_neighbours(groups: Parts, wanted: np.ndarray) -> Iterator[tuple[int, list[int]]]:
    """A few at a time, as the first few often fill the region."""
    for start in range(0, len(wanted), SOUGHT_AT_ONCE):
        some = wanted[start : start + SOUGHT_AT_ONCE]
        near = groups.take(some).nearest(groups, 3, some)[0]
        yield from zip(some.tolist(), near.tolist(), strict=True)


def follow(
    grouping: Grouping, reduced: np.ndarray, rows: np.ndarray, found: Clustering, before: np.ndarray
) -> None:
    """Send the members of a huge group that were not among `rows` where most like them went."""
    placing = grouping.placing
    left_out = np.isin(placing.group, before)
    left_out[rows] = False
    for number in np.unique(placing.group[left_out]):
        members = np.flatnonzero(left_out & (placing.group == number))
        left_out[members] = False
        places, counts = np.unique(found.of[before == number], return_counts=True)
        heirs = found.groups.take(places[counts >= counts.max() / 10])
        best = np.zeros(len(members), np.int64)
        if len(heirs.sizes) > 1:
            best = most_similar(reduced[members], heirs.means @ grouping.space.metric, 1)[:, 0]
        numbers = placing.group[rows[heirs.faces]]
        placing.move(members, numbers[best])
        placing.worth[members] = 0
