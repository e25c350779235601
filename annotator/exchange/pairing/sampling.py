"""Draws pairs from groups of images without listing all the pairs that there are."""

from dataclasses import dataclass

import numpy as np

from annotator.knowledge.groups import Groups
from annotator.knowledge.pairs import Floats, Ints, PairSet, pair_keys


@dataclass(frozen=True)
class Blocks:
    """Rectangles of pairs: each image in one span of `members` with each in another span."""

    members: Ints
    starts: Ints  # [2, blocks]
    lengths: Ints  # [2, blocks]
    confidence: Floats  # [blocks]

    def draw(self, count: int, taken: Ints, rng: np.random.Generator) -> tuple[Ints, Ints, Floats]:
        """Up to `count` distinct pairs, uniformly, leaving out those whose keys are `taken`."""
        sizes = self.lengths.prod(axis=0)
        total = int(sizes.sum())
        numbers = rng.choice(total, min(total, count + len(taken)), replace=False)
        ends = sizes.cumsum()
        block = np.searchsorted(ends, numbers, side="right")
        offsets = np.divmod(numbers - (ends - sizes)[block], self.lengths[1, block])
        first, second = self.members[self.starts[:, block] + np.stack(offsets)]
        fresh = np.flatnonzero(~np.isin(pair_keys(first, second), taken))[:count]
        return first[fresh], second[fresh], self.confidence[block[fresh]]


def _blocks(groups: Groups) -> tuple[Blocks, Blocks]:
    """All the same pairs and all the different ones, in space linear in images and edges."""
    members = np.flatnonzero(groups.of >= 0)
    members = members[np.argsort(groups.of[members], kind="stable")]
    group = groups.of[members]
    position = np.arange(len(members))
    group_end = np.searchsorted(group, group, side="right")
    one = np.ones_like(position)
    # Each image goes with the later ones of its group...
    later = np.stack([one, group_end - position - 1])
    same = Blocks(members, np.stack([position, position + 1]), later, np.ones(len(members)))
    # ...and against those of later classes, and of the groups known to be apart from its own.
    in_later_classes = (np.searchsorted(group, groups.class_count) - group_end).clip(0)
    apart_starts = np.searchsorted(group, groups.apart.T)
    apart_lengths = np.searchsorted(group, groups.apart.T, side="right") - apart_starts
    different = Blocks(
        members,
        np.hstack([np.stack([position, group_end]), apart_starts]),
        np.hstack([np.stack([one, in_later_classes]), apart_lengths]),
        np.concatenate([np.ones(len(members)), groups.apart_confidence]),
    )
    return same, different


def sample_pairs(
    groups: Groups, count: int, same_share: float, taken: Ints, rng: np.random.Generator
) -> PairSet:
    """Up to `count` pairs that the groups imply, in random order and either way round.

    If one kind runs out, the other makes up the number, unless the share asks for none of it.
    """
    same_blocks, different_blocks = _blocks(groups)
    same = same_blocks.draw(count if same_share > 0 else 0, taken, rng)
    different = different_blocks.draw(count if same_share < 1 else 0, taken, rng)
    same_count = min(len(same[0]), max(round(count * same_share), count - len(different[0])))
    first, second, link = (
        np.concatenate([np.asarray(one)[:same_count], np.asarray(other)[: count - same_count]])
        for one, other in zip(same, different, strict=True)
    )
    confidence = link * groups.confidence[first] * groups.confidence[second]
    swap = rng.random(len(first)) < 0.5
    first, second = np.where(swap, second, first), np.where(swap, first, second)
    pairs = PairSet.unasked(first, second, np.arange(len(first)) < same_count, confidence)
    return pairs.take(rng.permutation(len(pairs)))


def sample_disjoint_pairs(
    classes: Ints, count: int, same_share: float, rng: np.random.Generator
) -> PairSet:
    """Up to `count` pairs with no image in two. Images of class -1 are left out."""
    images = rng.permutation(np.flatnonzero(classes >= 0))
    same = _neighbours_in_class(images, classes)
    same = same[rng.permutation(len(same))[: round(count * same_share)]]
    different, waiting = [], list[int]()  # those waiting are always of one class
    for image in images[~np.isin(images, same)]:
        if waiting and classes[waiting[-1]] != classes[image]:
            different.append((waiting.pop(), image))
        else:
            waiting.append(image)
    spare = _neighbours_in_class(np.array(waiting, np.int64), classes)
    ends = np.vstack([same, np.array(different, np.int64).reshape(-1, 2), spare])[:count]
    first, second = rng.permuted(rng.permutation(ends), axis=1).T
    return PairSet.unasked(first, second, classes[first] == classes[second], np.ones(len(first)))


def _neighbours_in_class(images: Ints, classes: Ints) -> Ints:
    """[pairs, 2]: each class's first image with its second, third with fourth, and so on."""
    ordered = images[np.argsort(classes[images], kind="stable")]
    of = classes[ordered]
    rank = np.arange(len(of)) - np.searchsorted(of, of)
    odd = np.flatnonzero(rank % 2 == 1)
    return np.stack([ordered[odd - 1], ordered[odd]], axis=1)


def balanced(pairs: PairSet, same_share: float) -> PairSet:
    """The most of these pairs in which that share is same. The earliest are kept."""
    kinds = [
        (np.flatnonzero(pairs.same), same_share),
        (np.flatnonzero(~pairs.same), 1 - same_share),
    ]
    total = min(len(rows) / share for rows, share in kinds if share)
    kept = [rows[: round(total * share)] for rows, share in kinds]
    return pairs.take(np.sort(np.concatenate(kept)))


def disjoint(pairs: PairSet, rng: np.random.Generator) -> PairSet:
    """A random subset in which no image appears twice, and to which no pair could be added."""
    used: set[int] = set()
    kept = []
    for row in rng.permutation(len(pairs)):
        ends = {int(pairs.first[row]), int(pairs.second[row])}
        if used.isdisjoint(ends):
            used |= ends
            kept.append(row)
    return pairs.take(np.sort(np.array(kept, np.int64)))
