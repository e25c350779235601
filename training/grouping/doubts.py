"""Where the groups may be wrong, and what it is worth to find out."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from training.grouping.clustering import NEAREST_GROUPS, Clustering
from training.grouping.constants import DISPUTED, LEAN, LEAST_DOUBT
from training.grouping.parts import Links, Parts, couple_keys
from training.grouping.said import Said

MOST_TRIED = 20  # of the groups nearest to one
SPARE_FACES = 4
MOST_PASSES = 2  # An image that people could not judge so often is left alone.


class Doubts(NamedTuple):
    """Each is a set of images that may not belong in its group, or may belong in another."""

    mover: np.ndarray  # the set's typical image
    other: np.ndarray  # the image to compare it with
    worth: np.ndarray  # grows with the chance of a mistake, and the pairs that it would affect


class _Suspects(NamedTuple):
    mover: np.ndarray
    against: np.ndarray  # [n, SPARE_FACES + 1] images to compare it with, best first, or -1
    chance: np.ndarray  # that the groups are wrong there
    worth: np.ndarray


def find_doubts(found: Clustering, said: Said) -> tuple[Doubts, np.ndarray]:
    """Those worth asking about, and [N] the chance that each image is where it belongs."""
    # Held-out images are placed by answers too, but no group is shown by one if it has others.
    spare = _spare_faces(found.of, found.typicality + said.teaches)
    (splits, belonging), merges = _splits(found, said, spare), _merges(found, said, spare)
    alone = found.groups.sizes[found.of[merges.mover]] == 1
    np.minimum.at(belonging, merges.mover[alone], 1 - merges.chance[alone])

    mover, against, _, worth = map(np.concatenate, zip(splits, merges, strict=True))
    asked = couple_keys(*np.concatenate([said.pairs.images, said.passed, said.held_back]).T)
    fresh = (against >= 0) & (against != mover[:, None])
    fresh &= ~np.isin(couple_keys(mover[:, None], against), asked)
    passes = np.bincount(said.passed[:, 0], minlength=len(found.of))
    open_ = np.flatnonzero((worth > 0) & fresh.any(axis=1) & (passes[mover] < MOST_PASSES))
    other = against[open_, fresh[open_].argmax(axis=1)]
    return Doubts(mover[open_], other, worth[open_]), belonging


def _humbled(chance: np.ndarray, objection: np.ndarray, said: Said) -> np.ndarray:
    """Appearance alone makes nothing sure where an answer objects, or until answers test it."""
    untested = 1 / (len(said.pairs) + said.elsewhere + 10)
    return chance.clip(np.select([objection > 0, objection == 0], [DISPUTED, untested]))


def _worth(chance: np.ndarray, sizes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """It leans towards likely mistakes: a "different" between two groups settles little."""
    return chance**LEAN * sizes * others * (chance >= LEAST_DOUBT / np.sqrt(sizes))


def _splits(found: Clustering, said: Said, spare: np.ndarray) -> tuple[_Suspects, np.ndarray]:
    """The smaller side of each join, and each image with no answer, against the rest."""
    steps, groups, count = found.clusters.steps, found.groups, len(found.of)
    free = np.setdiff1d(np.flatnonzero(groups.sizes[found.of] > 1), said.pairs.images)
    free = free[found.names[free] < 0]
    parts = Parts.joined(*(each.absorbed for each in steps), Parts.singles(found.points).take(free))
    lost = np.concatenate([*(each.lost for each in steps), free])
    sibling = np.concatenate([*(each.kept_faces for each in steps), np.full(len(free), -1)])
    support = np.concatenate([*(each.support for each in steps), np.zeros(len(free))])
    when = np.repeat([*range(len(steps)), 0], [*(len(each.lost) for each in steps), len(free)])

    group = found.of[parts.faces]
    rest = groups.take(group).without(parts)
    rival = parts.nearest(groups, 1, group)[1][:, 0]
    chance = expit(-found.likeness.log_odds(parts, rest, rival) - support)
    chance = _humbled(chance, -support, said).clip(max=0.5)
    against = np.column_stack([spare[group], sibling])
    # An image inside the set says nothing of whether the set belongs.
    inside = found.clusters.roots_before(against, when[:, None]) == lost[:, None]
    against[inside] = -1

    # An image is no surer than any set that holds it.
    belonging, end = np.ones(count), len(lost) - len(free)
    for step in reversed(steps):
        start = end - len(step.lost)
        belonging[step.lost] = np.minimum(belonging[step.kept], 1 - chance[start:end])
        end = start
    belonging[free] = np.minimum(belonging[free], 1 - chance[len(lost) - len(free) :])
    worth = _worth(chance, parts.sizes, rest.sizes)
    return _Suspects(parts.faces, against, chance, worth), belonging


def _merges(found: Clustering, said: Said, spare: np.ndarray) -> _Suspects:
    """Each group against its nearest, and against those that an answer joins it to."""
    groups, numbers = found.groups, np.arange(len(found.groups.sizes))
    answered = found.links.between(found.of)
    denied = couple_keys(answered.first, answered.second)[answered.support < 0]
    nearest, alike = groups.nearest(groups, MOST_TRIED, numbers)
    beyond = alike[:, NEAREST_GROUPS - 1]  # Some rival always remains.
    closed = np.isin(couple_keys(numbers[:, None], nearest), denied)
    best_open = np.argsort(closed, kind="stable")[:, :NEAREST_GROUPS]
    nearest, alike = (
        np.take_along_axis(np.where(closed, -1, each), best_open, axis=1)
        for each in (nearest, alike)
    )
    links = Links.joined(answered, Links.to_nearest(numbers, nearest)).between(numbers)
    swap = groups.sizes[links.first] > groups.sizes[links.second]
    small = np.where(swap, links.second, links.first)
    large = np.where(swap, links.first, links.second)

    rival = np.where(nearest[small] == large[:, None], -1, alike[small]).max(axis=1, initial=-1)
    rival = np.maximum(rival, beyond[small])
    odds = found.likeness.log_odds(groups.take(small), groups.take(large), rival)
    chance = _humbled(expit(odds + links.support), links.support, said)
    named = np.bincount(found.of, found.names >= 0) > 0
    chance[named[small] & named[large]] = 0
    against = np.column_stack([spare[large], np.full(len(large), -1)])
    worth = _worth(chance, groups.sizes[small], groups.sizes[large])
    return _Suspects(spare[small, 0], against, chance, worth)


def _spare_faces(of: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """[groups, SPARE_FACES] the members that best stand for each group, or -1."""
    order = np.lexsort((-merit, of))
    sizes = np.bincount(of)
    places = (np.cumsum(sizes) - sizes)[:, None] + np.arange(SPARE_FACES)
    there = np.arange(SPARE_FACES) < sizes[:, None]
    return np.where(there, order[places.clip(max=len(order) - 1)], -1)
