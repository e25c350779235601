"""From a project's rows to what the grouping library takes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.core.ids import rows_in
from annotator.knowledge.consensus import agreed_labels, agreed_pairs, unusable_rows
from annotator.knowledge.grouping import NO_CLASS, live_edits
from annotator.knowledge.pairs import pair_keys
from annotator.knowledge.statements import REASONS, RULING, Votes, read_votes
from annotator.projects.models import Project
from annotator.questions.models import Outcome, Reason
from annotator.rounds.features import Features
from annotator.rounds.listing import list_images
from training.constants import RULING_ERROR, UNJUDGED_ERROR
from training.evidence import Pairs, Source
from training.grouping.said import Said

VALIDATION, CHECK = REASONS.index(Reason.VALIDATION), REASONS.index(Reason.CHECK)


@dataclass(frozen=True, eq=False)
class Drawn:
    """The sample's pairs, in the order that they were drawn."""

    rows: np.ndarray  # [S, 2]
    weight: np.ndarray
    same: np.ndarray  # 1, 0, or -1 with no answer
    shown: np.ndarray  # whether somebody has answered or passed


@dataclass(frozen=True, eq=False)
class Reading:
    """The rows are the usable images that are embedded, in the order of the features."""

    present_ids: np.ndarray  # sorted: every image but the excluded and the test images
    unusable_ids: np.ndarray
    image_ids: np.ndarray
    said: Said
    statement_ids: np.ndarray  # row for row with `said.pairs`
    drawn: Drawn

    @cached_property
    def order(self) -> np.ndarray:
        return np.argsort(self.image_ids)

    def rows(self, image_ids: np.ndarray) -> np.ndarray:
        return rows_in(self.image_ids, image_ids, self.order)


def read_project(project: Project, features: Features) -> Reading:
    listing, votes = list_images(project), read_votes(project)
    present, unusable = listing.ids[~listing.excluded], votes.image_ids[unusable_rows(votes)]
    usable = np.flatnonzero(~listing.excluded & (rows_in(np.sort(unusable), listing.ids) < 0))
    listed = np.full(len(features.image_ids) + 1, -1)  # The last takes those with no features.
    listed[features.rows(listing.ids[usable])] = usable
    listed = listed[:-1][listed[:-1] >= 0]
    image_ids, teaches = listing.ids[listed], listing.in_pool[listed]
    order = np.argsort(image_ids)

    def rows(ids: np.ndarray) -> np.ndarray:
        return rows_in(image_ids, ids, order)

    row_of, passed = rows(votes.image_ids), _both_known(rows(_passed_pairs(project)))
    sampled = list(project.sample_pairs.order_by("id").values_list("image", "other", "weight"))
    ends = rows(np.array([pair[:2] for pair in sampled], np.int64).reshape(-1, 2))
    weight = np.array([pair[2] for pair in sampled])[(ends >= 0).all(axis=1)]
    drawn = _drawn(_both_known(ends), weight, votes, row_of, passed)

    said = votes.pairs
    images = row_of[np.column_stack([said["image"], said["other"]])]
    keys, reason = pair_keys(said["image"], said["other"]), said["reason"]
    in_sample = np.isin(keys, keys[reason == VALIDATION])  # with second opinions on them
    measuring = (reason == CHECK) | (in_sample & (reason != RULING))
    known = (images >= 0).all(axis=1)
    pairs, sources = _as_pairs(said[known & ~measuring], images[known & ~measuring])
    counted = pairs.counted()
    held_back = np.concatenate([images[known & measuring], drawn.rows])

    names = np.full(len(image_ids) + 1, NO_CLASS)  # The last takes the rows of -1.
    names[row_of] = np.array([*votes.class_ids, NO_CLASS])[agreed_labels(votes).of]
    bundles = np.full(len(image_ids) + 1, -1)
    for place, edit in enumerate(live_edits(project)):
        kept = edit.changes[edit.changes["kept"] > 0]
        bundles[rows(kept["image"])] = place << 32 | kept["kept"]
    return Reading(
        present_ids=present,
        unusable_ids=unusable,
        image_ids=image_ids,
        said=Said(
            pairs.take(counted), sources, names[:-1], bundles[:-1], teaches, passed, held_back
        ),
        statement_ids=said["statement"][known & ~measuring][counted],
        drawn=drawn,
    )


def _both_known(rows: np.ndarray) -> np.ndarray:
    return rows[(rows >= 0).all(axis=1)]


def _as_pairs(votes: np.ndarray, images: np.ndarray) -> tuple[Pairs, list[Source]]:
    """A voter's rulings, and each error rate that their imports state, are sources of their own."""
    rate = np.where(votes["reason"] == RULING, RULING_ERROR, votes["error_rate"].astype(float))
    kinds, source = np.unique(
        np.column_stack([votes["voter"], rate.round(6)]), axis=0, return_inverse=True
    )
    sources = [Source(None if rate == UNJUDGED_ERROR else float(rate)) for _, rate in kinds]
    return Pairs(images=images, source=source.ravel(), same=votes["same"]), sources


def _passed_pairs(project: Project) -> np.ndarray:
    """[S, 2] image ids. In a grid, the candidates are the images to be placed."""
    passed = project.answers.filter(
        retracted_at=None, question__isnull=False, outcome__in=[Outcome.UNSURE, Outcome.SKIPPED]
    )
    pairs = []
    for kind, (first, *others) in passed.values_list("kind", "question__image_ids"):
        pairs += [(other, first) if kind == "grid" else (first, other) for other in others]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _drawn(
    rows: np.ndarray, weight: np.ndarray, votes: Votes, row_of: np.ndarray, passed: np.ndarray
) -> Drawn:
    agreed, keys = agreed_pairs(votes), pair_keys(*rows.T)
    answered = pair_keys(row_of[agreed.first], row_of[agreed.second])
    same = np.append(agreed.same.astype(np.int64), -1)[rows_in(answered, keys, answered.argsort())]
    return Drawn(rows, weight, same, (same >= 0) | np.isin(keys, pair_keys(*passed.T)))
