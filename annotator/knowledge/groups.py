"""The groups that follow from answers by transitivity."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from annotator.knowledge.consensus import Labels
from annotator.knowledge.pairs import Bools, Floats, Ints, PairSet, components, pair_keys
from training.constants import TRUSTED


@dataclass(frozen=True)
class Groups:
    """Images known to share a class. The groups below `class_count` all differ from each other."""

    of: Ints  # [images] each image's group, or -1
    confidence: Floats  # [images] that it belongs there
    class_count: int
    apart: Ints  # [edges, 2] further groups known to differ, each couple once
    apart_confidence: Floats  # [edges]

    @classmethod
    def of_classes(cls, classes: Ints) -> "Groups":
        count = int(classes.max()) + 1
        return cls(classes, np.ones(len(classes)), count, np.empty((0, 2), np.int64), np.empty(0))


def find_groups(pairs: PairSet, labels: Labels) -> tuple[Groups, int]:
    """Groups, with a named class's as its own number, and how many images are in conflict.

    One wrong "same" implies wrong pairs across two whole groups, so only trusted answers count.
    A chain that still holds a contradiction implies nothing: only its labelled images are placed.
    """
    count = len(labels.of)
    pairs = pairs.take(pairs.confidence >= TRUSTED)
    same, different = pairs.take(pairs.same), pairs.take(~pairs.same)
    chain = components(same.first, same.second, count)
    named = np.flatnonzero((labels.of >= 0) & (labels.confidence >= TRUSTED))
    # By class, or a chain with two would go by the order of the rows, which differs in an export.
    named = named[np.argsort(labels.of[named])]
    chain_class = np.full(count, -1)
    chain_class[chain[named]] = labels.of[named]
    of = np.where(chain_class[chain] >= 0, chain_class[chain], labels.class_count + chain)

    broken = np.zeros(count, bool)
    broken[chain[named][of[named] != labels.of[named]]] = True
    clashes = different.take(of[different.first] == of[different.second])
    one, other = chain[clashes.first], chain[clashes.second]
    sizes = np.bincount(chain, minlength=count)
    broken[np.where(sizes[one] <= sizes[other], one, other)] = True
    of[broken[chain]] = -1
    of[named] = labels.of[named]

    confidence = _belonging(same.take(~broken[chain[same.first]]), chain, named, labels.confidence)
    apart, apart_confidence = _apart(different, of, labels.class_count)
    groups = Groups(of, confidence, labels.class_count, apart, apart_confidence)
    return groups, int(broken[chain].sum())


def chained_classes(pairs: PairSet, labels: Labels) -> tuple[Ints, Floats, Bools]:
    """[images] group, confidence, and whether the class rests on an answer that is in doubt.

    `find_groups`, and then the doubted answers too, as far as no other answer contradicts them.
    """
    groups, _ = find_groups(pairs, labels)
    own, count = labels.of >= 0, len(labels.of)
    of = np.where(own, labels.of, groups.of)
    confidence = np.where(own, labels.confidence, groups.confidence)
    placed = (of >= 0) & (of < labels.class_count)
    contested = (pairs.votes_same > 0) & (pairs.votes_different > 0)
    pairs = pairs.take((pairs.confidence >= TRUSTED) | ~contested)
    loose = pairs.take(pairs.same & ~placed[pairs.first] & ~placed[pairs.second])
    chain = components(loose.first, loose.second, count)

    # Each answer about an image with no class, seen from that image.
    ends = np.array([[pairs.first, pairs.second], [pairs.second, pairs.first]]).reshape(2, -1)
    (near, far), same = ends[:, ~placed[ends[0]]], np.tile(pairs.same, 2)[~placed[ends[0]]]
    offered = np.full(count, -1)
    offered[chain[near[same & placed[far]]]] = of[far[same & placed[far]]]
    would_be = np.where(placed, of, offered[chain])
    offered[chain[near[(would_be[near] == would_be[far]) != same]]] = -1
    held = ~placed & (offered[chain] >= 0) & (of >= 0)

    links = pairs.take(pairs.same & (held[pairs.first] | held[pairs.second]))
    one_chain = np.zeros(count, np.int64)
    confidence[held] = _belonging(links, one_chain, np.flatnonzero(placed), confidence)[held]
    of[held] = offered[chain[held]]
    return of, confidence, held | (own & (labels.confidence < TRUSTED))


def _belonging(same: PairSet, chain: Ints, named: Ints, sure: Floats) -> Floats:
    """The product of confidences along each image's surest way to a label, or else to a hub."""
    count = len(chain)
    degree = np.bincount(np.concatenate([same.first, same.second]), minlength=count)
    by_degree = np.argsort(-degree, kind="stable")
    hubs = by_degree[np.unique(chain[by_degree], return_index=True)[1]]
    hubs = hubs[~np.isin(chain[hubs], chain[named])]
    roots = np.concatenate([named, hubs])
    confidence = np.concatenate([same.confidence, sure[named], np.ones(len(hubs))])
    # One extra node stands for certainty, and each root hangs from it.
    starts = np.concatenate([same.first, np.full(len(roots), count)])
    ends = np.concatenate([same.second, roots])
    lengths = 1e-12 - np.log(confidence.clip(1e-30))  # a length of zero would read as no edge
    graph = csr_array((lengths, (starts, ends)), shape=(count + 1, count + 1))
    return np.exp(-dijkstra(graph, directed=False, indices=count)[:count])


def _apart(different: PairSet, of: Ints, class_count: int) -> tuple[Ints, Floats]:
    """Couples of groups that an answer sets apart, other than two named classes."""
    different = different.take(np.argsort(-different.confidence, kind="stable"))
    ends = np.sort(np.stack([of[different.first], of[different.second]], axis=1))
    useful: Bools = (ends[:, 0] >= 0) & (ends[:, 0] != ends[:, 1]) & (ends[:, 1] >= class_count)
    ends, confidence = ends[useful], different.confidence[useful]
    surest = np.unique(pair_keys(ends[:, 0], ends[:, 1]), return_index=True)[1]
    return ends[surest], confidence[surest]
