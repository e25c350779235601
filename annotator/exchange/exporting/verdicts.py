"""From several people's votes to one answer for each pair and image, with its confidence."""

from dataclasses import dataclass

import numpy as np

from annotator.core.ids import rows_in
from annotator.exchange.exporting.snapshot import REASONS, Snapshot, Votes
from annotator.exchange.pairing.groups import Labels
from annotator.exchange.pairing.pairs import Floats, Ints, PairSet, pair_keys
from annotator.knowledge.predictions import Predictions
from annotator.questions.models import Reason
from annotator.rounds.evidence import RULING_ERROR_RATE


@dataclass(frozen=True)
class Verdicts:
    """One entry for each matter voted on. The first two index the votes."""

    earliest: Ints
    winner: Ints  # the latest vote for the answer that won
    votes_for: Ints
    votes_against: Ints
    confidence: Floats


def answered_pairs(snapshot: Snapshot) -> PairSet:
    """Each pair once, in the order and the way round that it was first answered."""
    votes = snapshot.pair_votes
    matters = pair_keys(votes["image"], votes["other"])
    verdicts = _count(votes, matters, votes["same"].astype(np.int64), 2, snapshot.predictions)
    first, same = votes[verdicts.earliest], votes["same"][verdicts.winner]
    pairs = PairSet(
        first=first["image"],
        second=first["other"],
        same=same,
        confidence=verdicts.confidence,
        votes_same=np.where(same, verdicts.votes_for, verdicts.votes_against),
        votes_different=np.where(same, verdicts.votes_against, verdicts.votes_for),
        reason=first["reason"].astype(np.int64),
    )
    return pairs.take(np.argsort(verdicts.earliest))


def answered_labels(snapshot: Snapshot) -> Labels:
    votes, count = snapshot.label_votes, len(snapshot.class_names)
    verdicts = _count(votes, votes["image"], votes["other"], count, snapshot.predictions)
    won = votes[verdicts.winner]
    labels = Labels(np.full(len(snapshot.images), -1), np.zeros(len(snapshot.images)), count)
    labels.of[won["image"]] = won["other"]
    labels.confidence[won["image"]] = verdicts.confidence
    return labels


def _count(
    votes: Votes, matters: Ints, answers: Ints, choices: int, predictions: Predictions | None
) -> Verdicts:
    """The latest ruling wins; then the weight of votes; then the model; then the latest vote.

    A vote weighs its log odds of being right, and only a person's latest on a matter counts.
    """
    _, earliest, matter = np.unique(matters, return_index=True, return_inverse=True)
    counted = np.sort(_last_of_each(matter << 32 | votes["voter"]))
    votes, matter, answers = votes[counted], matter[counted], answers[counted]
    rivals = max(choices - 1, 1)
    error = votes["error_rate"].astype(float).clip(RULING_ERROR_RATE, 0.999 * rivals / (rivals + 1))

    # A side is one answer on one matter.
    keys = matter << 32 | answers
    last, side = _last_of_each(keys), np.unique(keys, return_inverse=True)[1]
    weight = np.bincount(side, np.log((1 - error) * rivals / error)).round(6)
    ruled = np.full(len(last), -1)
    rulings = np.flatnonzero(votes["reason"] == REASONS.index(Reason.RULING))
    np.maximum.at(ruled, side[rulings], counted[rulings])
    right = 1 - _chance_wrong(votes["statement"][last], predictions)
    ranked = np.lexsort((counted[last], np.nan_to_num(right, nan=0.5), weight, ruled))
    won = ranked[_last_of_each(matter[last][ranked])]

    lead = weight[won]
    odds = np.bincount(matter[last], np.exp((weight - lead[matter[last]]).clip(max=50)))
    odds = odds + (rivals + 1 - np.bincount(matter[last])) * np.exp(-lead)
    by_votes = np.where(ruled[won] >= 0, 1 - RULING_ERROR_RATE, 1 / odds)
    votes_for = np.bincount(side)[won]
    return Verdicts(
        earliest=earliest,
        winner=counted[last[won]],
        votes_for=votes_for,
        votes_against=np.bincount(matter) - votes_for,
        confidence=np.where(np.isnan(right[won]), by_votes, right[won]),
    )


def _last_of_each(keys: Ints) -> Ints:
    """Where each key last appears, in the order of the keys."""
    return len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]


def _chance_wrong(statements: Ints, predictions: Predictions | None) -> Floats:
    """The model's view of each statement, or NaN for one that it has not seen."""
    if predictions is None or not len(predictions.statement_ids):
        return np.full(len(statements), np.nan)
    known = predictions.statement_ids
    rows = rows_in(known, statements, np.argsort(known))
    return np.where(rows >= 0, predictions.wrong[rows], np.nan)
