"""The groups that follow from answers by transitivity."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from annotator.exchange.pairing.pairs import Bools, Floats, Ints, PairSet, components, pair_keys
from annotator.exchange.pairing.sampling import Groups

# One wrong "same" implies wrong pairs across two whole groups, so doubtful answers imply nothing.
TRUSTED = 0.75


@dataclass(frozen=True)
class Labels:
    of: Ints  # [images] each image's class by its full labels, or -1
    confidence: Floats  # [images]
    class_count: int


def find_groups(pairs: PairSet, labels: Labels) -> tuple[Groups, int]:
    """Groups, with a named class's as its own number, and how many images are in conflict.

    A chain of "same" answers that holds a contradiction implies nothing: only its labelled
    images are placed, by their own labels.
    """
    count = len(labels.of)
    pairs = pairs.take(pairs.confidence >= TRUSTED)
    same, different = pairs.take(pairs.same), pairs.take(~pairs.same)
    chain = components(same.first, same.second, count)
    named = np.flatnonzero((labels.of >= 0) & (labels.confidence >= TRUSTED))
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

    confidence = _belonging(same.take(~broken[chain[same.first]]), chain, named, labels)
    apart, apart_confidence = _apart(different, of, labels.class_count)
    groups = Groups(of, confidence, labels.class_count, apart, apart_confidence)
    return groups, int(broken[chain].sum())


def _belonging(same: PairSet, chain: Ints, named: Ints, labels: Labels) -> Floats:
    """The product of confidences along each image's surest way to a label, or else to a hub."""
    count = len(chain)
    degree = np.bincount(np.concatenate([same.first, same.second]), minlength=count)
    by_degree = np.argsort(-degree, kind="stable")
    hubs = by_degree[np.unique(chain[by_degree], return_index=True)[1]]
    hubs = hubs[~np.isin(chain[hubs], chain[named])]
    roots = np.concatenate([named, hubs])
    confidence = np.concatenate([same.confidence, labels.confidence[named], np.ones(len(hubs))])
    # One extra node stands for certainty, and each root hangs from it.
    starts = np.concatenate([same.first, np.full(len(roots), count)])
    ends = np.concatenate([same.second, roots])
    lengths = 1e-12 - np.log(confidence)  # a length of zero would read as no edge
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
