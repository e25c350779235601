"""Which pairs and labels an export holds, and the split of each image."""

from dataclasses import dataclass, replace

import numpy as np

from annotator.exchange.exporting.options import ExportOptions
from annotator.exchange.exporting.snapshot import Snapshot
from annotator.exchange.exporting.verdicts import answered_labels, answered_pairs
from annotator.exchange.pairing.groups import find_groups
from annotator.exchange.pairing.pairs import Floats, Ints, PairSet, balanced, disjoint
from annotator.exchange.pairing.sampling import Groups, sample_pairs
from annotator.exchange.pairing.splits import assign_splits
from annotator.knowledge.predictions import Predictions

SOURCES = ("", "predicted", "inferred", "answered", "unusable")
PREDICTED, INFERRED, ANSWERED, UNUSABLE = range(1, 5)


@dataclass(frozen=True)
class ChosenPairs:
    pairs: PairSet
    split: Ints | None  # [images]
    counts: dict[str, int]


@dataclass(frozen=True)
class ChosenLabels:
    """One entry for each image."""

    classes: Ints  # -1 for none
    confidence: Floats
    source: Ints  # an index into SOURCES
    split: Ints | None


def random_stream(snapshot: Snapshot, options: ExportOptions, purpose: str) -> np.random.Generator:
    """A stream for each purpose, so that asking for inferred pairs does not move the splits."""
    return np.random.default_rng([snapshot.project.seed, options.seed, *purpose.encode()])


def choose_pairs(snapshot: Snapshot, options: ExportOptions) -> ChosenPairs:
    pairs = answered = answered_pairs(snapshot)
    split = _split(snapshot, answered, options)
    rng = random_stream(snapshot, options, "pairs")
    counts = {}
    if split is not None:
        pairs = answered.take(split[answered.first] == split[answered.second])
        counts["dropped_for_splits"] = len(answered) - len(pairs)
    if options.inferred:
        groups, counts["images_in_conflict"] = find_groups(answered, answered_labels(snapshot))
        groups.of[list(snapshot.unusable)] = -1
        pairs = PairSet.joined(pairs, *_inferred(groups, answered, split, options, rng))
    if options.disjoint:
        before, pairs = len(pairs), disjoint(pairs, rng)
        counts["dropped_for_disjoint"] = before - len(pairs)
    totals = {"pairs": len(pairs), "same": int(pairs.same.sum())}
    totals["inferred"] = int((pairs.reason < 0).sum())
    return ChosenPairs(pairs, split, totals | counts)


def _split(snapshot: Snapshot, answered: PairSet, options: ExportOptions) -> Ints | None:
    if not options.splits or not snapshot.images:
        return None
    subjects = [image.subject for image in snapshot.images]
    rng = random_stream(snapshot, options, "splits")
    return assign_splits(subjects, answered, options.splits, rng)


def _inferred(
    groups: Groups,
    answered: PairSet,
    split: Ints | None,
    options: ExportOptions,
    rng: np.random.Generator,
) -> list[PairSet]:
    """Drawn within each split, so that none is dropped. The splits share the cap."""
    shares = np.array(options.splits if split is not None else [1])
    caps = np.diff(np.round(shares.cumsum() / shares.sum() * options.max_inferred), prepend=0)
    share = 0.5 if options.same_share is None else options.same_share
    parts = []
    for number, cap in enumerate(caps):
        within = (
            groups
            if split is None
            else replace(groups, of=np.where(split == number, groups.of, -1))
        )
        pairs = sample_pairs(within, int(cap), share, answered.keys(), rng)
        parts.append(pairs if options.same_share is None else balanced(pairs, share))
    return parts


def choose_labels(snapshot: Snapshot, options: ExportOptions) -> ChosenLabels:
    """The surest word on each image: each step below overwrites the one before."""
    count = len(snapshot.images)
    pairs, labels = answered_pairs(snapshot), answered_labels(snapshot)
    split = _split(snapshot, pairs, options)
    chosen = ChosenLabels(np.full(count, -1), np.zeros(count), np.zeros(count, np.int64), split)

    def give(source: int, classes: Ints, confidence: Floats) -> None:
        known = (classes >= 0) & (classes < labels.class_count)
        chosen.classes[known], chosen.confidence[known] = classes[known], confidence[known]
        chosen.source[known] = source

    if snapshot.predictions:
        give(PREDICTED, *_predicted(snapshot, snapshot.predictions))
    groups, _ = find_groups(pairs, labels)
    give(INFERRED, groups.of, groups.confidence)
    give(ANSWERED, labels.of, labels.confidence)
    unusable = [row for row in snapshot.unusable if labels.of[row] < 0]
    chosen.classes[unusable], chosen.source[unusable] = -1, UNUSABLE
    return chosen


def _predicted(snapshot: Snapshot, predictions: Predictions) -> tuple[Ints, Floats]:
    rows = predictions.rows(image.id for image in snapshot.images)
    class_ids = np.append(predictions.class_ids, -1)[rows].tolist()  # row -1 is an unseen image
    classes = np.array([snapshot.class_positions.get(pk, -1) for pk in class_ids], np.int64)
    return classes, np.append(predictions.confidence, 0)[rows]
