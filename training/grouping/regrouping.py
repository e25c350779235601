"""A round of grouping: from the last groups and all that was said, to new groups and doubts."""

from dataclasses import dataclass, replace

import numpy as np

from training.grouping.clustering import cluster
from training.grouping.doubts import Doubts, find_doubts
from training.grouping.likeness import Likeness
from training.grouping.numbering import NO_GROUP, carry_numbers
from training.grouping.parts import Links
from training.grouping.regions import follow, next_region, place_new
from training.grouping.result import Grouping
from training.grouping.said import Said

WHOLE = 10_000  # Up to here, every round looks at every image.
METRIC_SAMPLE = 20_000
SPARE_REGIONS = 3  # are tried, while none has a question
# The groups teach the metric and the likeness, which then make better groups. So where much is
# new, a round goes over it again.
PASSES, MUCH = 3, 0.25


@dataclass(frozen=True, eq=False)
class Round:
    grouping: Grouping
    doubts: Doubts
    wrong: np.ndarray
    """[M] the chance that each pair answer is wrong, or NaN where the round did not look."""
    unseen: bool
    """Whether groups that this round did not look at may hold questions."""


def regroup(last: Grouping, reduced: np.ndarray, said: Said) -> Round:
    """`reduced` [N, P] is from `last.space`. `last` is left as it was."""
    grouping = replace(last, placing=last.placing.take(np.arange(len(reduced))))
    placing, digest = grouping.placing, said.digest()
    news = placing.heard != digest
    # An answer that the last groups have not heard is no error for going against them.
    heard = said.rates(np.where(news | (placing.group == NO_GROUP), -1, placing.group))
    answers, wrong = said.answers(heard), np.full(len(said.pairs), np.nan)
    if len(reduced) <= WHOLE:
        rows = np.arange(len(reduced))
        much = np.isinf(placing.worth).mean() > MUCH or news.sum() > MUCH * np.sum(digest != 0)
        grouping, doubts, wrong = _look_at(rows, grouping, reduced, said, answers, much)
        placing.heard[:] = digest
        return Round(grouping, doubts, wrong, unseen=False)

    if (new := placing.group == NO_GROUP).any():
        grouping = replace(grouping, next_number=place_new(_scaled(grouping, reduced), reduced))
        # Where appearance has done what was said, the group can wait for its turn.
        content = new & ~said.objects_to(placing.group)
        placing.heard[content], news = digest[content], news & ~content
    spare_regions = SPARE_REGIONS
    while True:
        rows, central = next_region(grouping, reduced, said, news)
        if not len(rows):
            return Round(grouping, Doubts(rows, rows, np.zeros(0)), wrong, unseen=False)
        waiting = placing.worth.copy()
        grouping, doubts, judged = _look_at(rows, grouping, reduced, said, answers, much=False)
        wrong = np.where(np.isnan(judged), wrong, judged)
        # A group at the region's edge may have doubts about groups beyond it.
        placing.worth[~central] = np.maximum(placing.worth, waiting)[~central]
        placing.heard[central], news = digest[central], news & ~central
        spare_regions -= not news.any()
        if not news.any() and (len(doubts.worth) or spare_regions <= 0):
            return Round(grouping, doubts, wrong, unseen=bool(placing.worth[~central].any()))


def _scaled(grouping: Grouping, reduced: np.ndarray) -> Grouping:
    """With the likeness at the scale of plain points, from a sample's nearest neighbours."""
    some = reduced[:: len(reduced) // 100 + 1]
    nearest = [
        np.argpartition(-(reduced @ part.T), 1, axis=0)[:2] for part in np.array_split(some, 5)
    ]
    points = [grouping.space.finish(reduced[rows]) for rows in np.hstack(nearest)]
    return replace(grouping, likeness=grouping.likeness.at_scale((points[0] * points[1]).sum(1)))


def _look_at(
    rows: np.ndarray,
    grouping: Grouping,
    reduced: np.ndarray,
    said: Said,
    answers: Links,
    much: bool,
) -> tuple[Grouping, Doubts, np.ndarray]:
    """Group these rows afresh, and write the result into the placing."""
    placing, whole = grouping.placing, len(rows) == len(reduced)
    space, likeness, group = grouping.space, grouping.likeness, placing.group.copy()
    local, inside = said.among(rows)
    own = Links(local.pairs.images[:, 0], local.pairs.images[:, 1], answers.support[inside])
    teaching = local.teaches[own.first] & local.teaches[own.second]
    for _ in range(PASSES if much else 1):
        stride = len(group) // METRIC_SAMPLE + 1
        sample = np.flatnonzero(said.teaches & (group != NO_GROUP) & (group % stride == 0))
        if len(sample := sample[: 2 * METRIC_SAMPLE]):
            space = space.fitted_to(reduced[sample], group[sample])
        links = Links.joined(own, local.ties())
        found = cluster(space.finish(reduced[rows]), links, local.names, likeness)
        clues = found.clues(own)
        likeness = found.likeness
        # A region holds the "same" answers but few "different" ones, and would learn to join all.
        if whole:
            prior = replace(Likeness.usual(), scale=likeness.scale)
            likeness = prior.fitted(clues[teaching], own.support[teaching])
            group[rows] = found.of + 1
    found = replace(found, likeness=likeness)

    before, outside = placing.group[rows], np.delete(placing.group, rows)
    numbers = carry_numbers(
        found.of, before, placing.former[rows], np.unique(outside), grouping.next_number
    )
    placing.move(rows, numbers[found.of])
    doubts, placing.confidence[rows] = find_doubts(found, local)
    doubts = Doubts(rows[doubts.mover], rows[doubts.other], doubts.worth)
    placing.typicality[rows], placing.worth[rows] = found.typicality, 0
    np.maximum.at(placing.worth, doubts.mover, doubts.worth)
    next_number = max(grouping.next_number, int(numbers.max()) + 1)
    grouping = Grouping(placing, space, likeness, next_number)
    if not whole:
        follow(grouping, reduced, rows, found, before)
    wrong = np.full(len(said.pairs), np.nan)
    wrong[inside] = found.chance_wrong(own, clues)
    return grouping, doubts, wrong
