"""Each image's label: what people settled, and the model's prediction for the rest.

A round stores the settled labels beside its version, so that a request need not read the answers.
"""

from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import F, Q

from annotator.core.arrays import DamagedFile, read_arrays, write_arrays
from annotator.core.ids import id_array, rows_in
from annotator.knowledge.certified import NOBODY, sealed_in_force
from annotator.knowledge.consensus import agreed_labels, agreed_pairs, unusable_rows
from annotator.knowledge.grouping import Judgement, judgement_of_groups
from annotator.knowledge.groups import chained_classes
from annotator.knowledge.predictions import Predictions, Version, load_predictions
from annotator.knowledge.refusals import refused_classes, without_refused
from annotator.knowledge.statements import Votes, follow_merges, in_force, read_votes
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, Tally
from annotator.questions.models import Claim, Statement
from training.constants import TRUSTED

NONE = -1
SOURCES = ("", "predicted", "inferred", "answered", "unusable")
PREDICTED, INFERRED, ANSWERED, UNUSABLE = range(1, 5)
SETTLED_FILE = "settled.safetensors"
# Between rounds, a request reads no more than this. The next round takes in the rest.
FEW_ANSWERS = 1000
MOST_RECENT_LABELS = 5000
LONGEST_CHAIN = 8
# A reference image can be in thousands of pairs, so each step of a search reads only so many.
PAIRS_PER_STEP = 400


@dataclass(frozen=True)
class ModelView:
    """The pinned version predicts. The newest judges the answers, as it has seen the most."""

    newest: Version | None = None
    serving: Version | None = None
    judge: Predictions | None = field(default=None, compare=False)
    # Among individuals, the groups judge the answers instead.
    groups: Judgement | None = field(default=None, compare=False)

    @classmethod
    def of(cls, project: Project) -> "ModelView":
        """A version whose predictions cannot be read gives way to the one before."""
        kept = project.versions.exclude(folder="").defer("losses", "audit_outputs")
        newest = next(filter(_readable, kept.order_by("-number")[:3]), None)
        serving = next(filter(_readable, kept.filter(pinned=True)), newest)
        groups = judgement_of_groups(project) if project.of_individuals else None
        return cls(newest, serving, load_predictions(newest) if newest else None, groups)

    @property
    def pinned(self) -> Version | None:
        return self.serving if self.serving and self.serving.pinned else None

    def chance_wrong(self, statement_ids: np.ndarray) -> np.ndarray:
        """NaN for a statement that the model has not seen."""
        if (judge := self.groups or self.judge) is None:
            return np.full(len(statement_ids), np.nan)
        rows = rows_in(judge.statement_ids, statement_ids, judge.statement_order)
        return np.append(judge.wrong.astype(float), np.nan)[rows]

    def doubted(self, statement_ids: list[int]) -> set[int]:
        ids = id_array(statement_ids)
        return set(ids[1 - self.chance_wrong(ids) < TRUSTED].tolist())

    def guess(self, image_id: int) -> int | None:
        """The class that the model would give, whatever people said."""
        if self.judge is None or (row := self.judge.rows([image_id])[0]) < 0:
            return None
        return int(self.judge.class_ids[row])

    def looks_unusable(self) -> np.ndarray:
        return self.judge.image_ids[self.judge.unusable > 0.5] if self.judge else id_array([])


def _readable(version: Version) -> bool:
    with suppress(DamagedFile):
        return bool(load_predictions(version))
    return False


class Label(NamedTuple):
    class_id: int | None
    source: str
    confidence: float | None
    disputed: bool
    grouped: bool

    @property
    def percent(self) -> int:
        """A prediction is never shown as certain."""
        return min(round(100 * (self.confidence or 0)), 99)


@dataclass(frozen=True)
class Labelling:
    """Arrays [N], sorted by image id. Class ids are today's, and NONE stands for no class."""

    image_ids: np.ndarray
    class_ids: np.ndarray
    source: np.ndarray  # a place in SOURCES
    confidence: np.ndarray
    disputed: np.ndarray
    # A number shared by the images that answers join, or NONE.
    group: np.ndarray

    @classmethod
    def blank(cls, image_ids: np.ndarray) -> "Labelling":
        none, zeros = np.full(len(image_ids), NONE), np.zeros(len(image_ids))
        return cls(image_ids, none, zeros.astype(np.int8), zeros, zeros > 0, none.copy())

    def of(self, image_id: int) -> Label:
        row = int(np.searchsorted(self.image_ids, image_id))
        if row == len(self.image_ids) or self.image_ids[row] != image_id:
            return Label(None, "", None, False, False)
        named = self.class_ids[row] != NONE
        return Label(
            class_id=int(self.class_ids[row]) if named else None,
            source=SOURCES[self.source[row]],
            confidence=round(float(self.confidence[row]), 4) if named else None,
            disputed=bool(self.disputed[row]),
            grouped=bool(self.group[row] != NONE),
        )

    def at(self, image_ids: np.ndarray) -> "Labelling":
        """For just these images, with blanks for those that it lacks."""
        found, rows = Labelling.blank(image_ids), rows_in(self.image_ids, image_ids)
        for name in vars(self).keys() - {"image_ids"}:
            getattr(found, name)[rows >= 0] = getattr(self, name)[rows[rows >= 0]]
        return found

    def in_group_of(self, image_id: int) -> np.ndarray:
        """[N] whether answers join each image to this one."""
        (group,) = self.at(id_array([image_id])).group
        return self.image_ids == image_id if group == NONE else self.group == group


def settle_labels(votes: Votes, model: ModelView) -> Labelling:
    """What the votes establish. The model can dispute a label, but never changes it."""
    labels = agreed_labels(votes, model.chance_wrong)
    group, confidence, in_doubt = chained_classes(agreed_pairs(votes, model.chance_wrong), labels)
    class_ids = np.array([*votes.class_ids, NONE])[group.clip(max=labels.class_count)]
    source = np.select([labels.of >= 0, class_ids != NONE], [ANSWERED, INFERRED]).astype(np.int8)
    unusable = unusable_rows(votes)
    source[unusable], class_ids[unusable], group[unusable] = UNUSABLE, NONE, NONE
    order = np.argsort(votes.image_ids)
    ids, group, named = votes.image_ids[order], group[order], class_ids[order] != NONE
    group[np.bincount(group + 1)[group + 1] == 1] = NONE
    confidence, disputed = confidence[order] * named, in_doubt[order] & named
    return Labelling(ids, class_ids[order], source[order], confidence, disputed, group)


def store_settled(project: Project, folder: str, predictions: Predictions) -> None:
    settled = settle_labels(read_votes(project), ModelView(judge=predictions))
    write_arrays(f"{folder}/{SETTLED_FILE}", vars(settled))


def stored_settled(version: Version | None) -> Labelling | None:
    """None if it is lost, or older than this file, until a round has made another version."""
    with suppress(DamagedFile):
        return _read_settled(version.folder) if version else None
    return None


@lru_cache(maxsize=4)
def _read_settled(folder: str) -> Labelling:
    return Labelling(**read_arrays(f"{folder}/{SETTLED_FILE}"))


def load_labelling(
    project: Project, model: ModelView | None = None, among: list[int] | None = None
) -> Labelling:
    """For a request: the labels of at least these images, or all that there are."""
    model = model or ModelView.of(project)
    return with_predictions(project, _settled_lately(project, model, among), model, among)


def _settled_lately(project: Project, model: ModelView, among: list[int] | None) -> Labelling:
    tally, stored, since = Tally.objects.get(project=project), stored_settled(model.newest), 0
    if stored and model.newest:
        if model.newest.evidence_revision == tally.evidence_revision:
            return stored
        since = model.newest.last_answer_id
    if tally.answer_count <= FEW_ANSWERS:
        return settle_labels(read_votes(project), model)

    # Without the project, or SQLite reads all its statements to find the few newest.
    newer = Statement.objects.filter(answer__gt=since, other=None).order_by("-answer")
    newer = newer if among is None else newer.filter(image__in=among)
    touched = newer.alias(home=F("project") + 0).filter(home=project.pk).values("image")
    own = Q(image__in=touched[:MOST_RECENT_LABELS], other=None)
    recent = settle_labels(read_votes(project, own), model)
    if stored is None:
        return recent
    settled = stored.at(_joined(stored.image_ids, recent.image_ids, among))
    settled.class_ids[:] = follow_merges(settled.class_ids, current_class_ids(project))
    orphans = (settled.class_ids == NONE) & (settled.source != UNUSABLE)
    settled.source[orphans], settled.disputed[orphans] = 0, False
    rows = rows_in(settled.image_ids, recent.image_ids)
    for name in ("class_ids", "source", "confidence", "disputed"):
        getattr(settled, name)[rows] = getattr(recent, name)
    return settled


def with_predictions(
    project: Project, settled: Labelling, model: ModelView, among: list[int] | None = None
) -> Labelling:
    refused = refused_classes(project)
    settled = without_refused(settled, refused)
    predictions = load_predictions(model.serving) if model.serving else None
    if predictions is None:
        return without_refused(_as_certified(project, settled, among), refused)
    labelling = settled.at(_joined(predictions.image_ids, settled.image_ids, among))
    rows = predictions.rows(labelling.image_ids)
    open_ = np.flatnonzero((rows >= 0) & (labelling.source == 0))
    guesses = follow_merges(predictions.class_ids[rows[open_]], current_class_ids(project))
    labelling.class_ids[open_] = guesses
    labelling.confidence[open_] = predictions.confidence[rows[open_]]
    labelling.source[open_[guesses != NONE]] = PREDICTED
    return without_refused(_as_certified(project, labelling, among), refused)


def _as_certified(project: Project, live: Labelling, among: list[int] | None) -> Labelling:
    """A certified label stands until people say otherwise."""
    if (sealed := sealed_in_force(project)) is None:
        return live
    labelling = live.at(_joined(sealed.image_ids, live.image_ids, among))
    rows, today = rows_in(sealed.image_ids, labelling.image_ids), current_class_ids(project)
    certified, said_then = (
        np.append(follow_merges(each, today), NONE)[rows]
        for each in (sealed.certified, sealed.by_people)
    )
    said = np.where(np.isin(labelling.source, [INFERRED, ANSWERED]), labelling.class_ids, NOBODY)
    stands = (rows >= 0) & (said == said_then) & (labelling.source != UNUSABLE)
    held = stands & (labelling.class_ids != certified)
    labelling.class_ids[held], labelling.disputed[held] = certified[held], False
    labelling.source[held] = np.where(certified[held] == NONE, 0, PREDICTED)
    labelling.confidence[held] = 1 - labelling.confidence[held]
    return labelling


def disputed_names(project: Project) -> list[int]:
    """The images that somebody named, and whose names the last round disputed."""
    if (settled := stored_settled(ModelView.of(project).newest)) is None:
        return []
    return settled.image_ids[settled.disputed & (settled.source == ANSWERED)].tolist()


def _joined(many: np.ndarray, few: np.ndarray, among: list[int] | None) -> np.ndarray:
    """The sorted ids of both, or else just those that are wanted."""
    if among is not None:
        return id_array(sorted(among))
    extra = few[rows_in(many, few) < 0]
    return np.insert(many, np.searchsorted(many, extra), extra)


def chain_to_name(
    project: Project, image_id: int, labelling: Labelling, model: ModelView
) -> list[int]:
    """The shortest run of "same" answers from an inferred image to one that somebody named."""
    own, same = labelling.of(image_id), in_force(project).filter(claim=Claim.SAME)
    chains, frontier = {image_id: [image_id]}, {image_id}
    for _ in range(LONGEST_CHAIN if own.source == "inferred" else 0):
        touching = same.filter(Q(image__in=frontier) | Q(other__in=frontier)).order_by("id")
        links = list(touching.values_list("id", "image", "other")[:PAIRS_PER_STEP])
        shunned = set() if own.disputed else model.doubted([link[0] for link in links])
        reached = set()
        for statement_id, *ends in links:
            near, far = ends if ends[0] in frontier else ends[::-1]
            label = labelling.of(far)
            if far in chains or statement_id in shunned or label.class_id != own.class_id:
                continue
            chains[far] = [*chains[near], far]
            if label.source == "answered":
                return chains[far]
            reached.add(far)
        frontier = reached
    return []
