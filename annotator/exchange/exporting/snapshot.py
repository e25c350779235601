"""A project at one instant, read without holding up anybody's answer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.core.frozen import frozen_reads
from annotator.images.paths import all_paths
from annotator.images.storage import original_name
from annotator.knowledge.predictions import Predictions, load_predictions
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, Tally
from annotator.questions.models import Claim, Reason, Statement
from annotator.rounds.evidence import RULING_ERROR_RATE
from annotator.rounds.versions import serving_version

REASONS = Reason.values
# `other` is an image's row for a pair, and a class's position for a full label.
VOTE = np.dtype(
    [
        *((name, np.int64) for name in ("statement", "image", "other")),
        *(("voter", np.int32), ("error_rate", np.float32), ("reason", np.int8), ("same", bool)),
    ]
)
USUAL_ERROR_RATE = 0.05
CHUNK = 5000

Votes = NDArray[np.void]


class ImageRow(NamedTuple):
    id: int
    path: str
    sha256: str
    subject: str
    width: int
    height: int


@dataclass(frozen=True)
class Snapshot:
    """Some 35 bytes for each answer, and a short row for each image. No pixels."""

    project: Project
    revision: int
    images: list[ImageRow]  # by path, without the excluded ones
    paths: list[tuple[str, int]]  # every path, with its image's row
    class_names: list[str]
    class_positions: dict[int, int]  # for every class id ever used, through merges
    pair_votes: Votes  # oldest first
    label_votes: Votes
    unusable: set[int]
    predictions: Predictions | None

    def original(self, row: int) -> bytes:
        try:
            return filestore.read(original_name(self.project.pk, self.images[row].sha256))
        except FileNotFoundError:
            path = self.images[row].path
            raise Refusal(
                f"The stored file of {path} is lost. Import it again, or exclude it."
            ) from None


def take_snapshot(project: Project) -> Snapshot:
    with frozen_reads():
        revision = Tally.objects.get(project=project).evidence_revision
        version = serving_version(project)
        predictions = load_predictions(version) if version else None
        included = project.images.filter(excluded=False).values_list(*ImageRow._fields)
        images = sorted(map(ImageRow._make, included.iterator(CHUNK)), key=lambda row: row[1:3])
        rows = {image.id: row for row, image in enumerate(images)}
        names = dict(project.classes.current().values_list("id", "name"))
        position = {class_id: position for position, class_id in enumerate(names)}
        positions = {old: position[new] for old, new in current_class_ids(project).items()}
        standing = Statement.objects.in_force(project)
        unusable = standing.filter(claim=Claim.UNUSABLE).values_list("image_id", flat=True)
        return Snapshot(
            project=project,
            revision=revision,
            images=images,
            paths=sorted((path, rows[pk]) for path, pk in all_paths(project) if pk in rows),
            class_names=list(names.values()),
            class_positions=positions,
            pair_votes=np.fromiter(_pair_votes(standing, rows), VOTE),
            label_votes=np.fromiter(_label_votes(standing, rows, positions), VOTE),
            unusable={rows[pk] for pk in unusable if pk in rows},
            predictions=predictions,
        )


def _pair_votes(standing: Any, rows: dict[int, int]) -> Iterator[tuple[Any, ...]]:
    said = standing.filter(other__isnull=False)
    for (pk, image, other, claim), source in _with_source(said, "other_id", "claim"):
        if image in rows and other in rows:
            yield pk, rows[image], rows[other], *source, claim == Claim.SAME


def _label_votes(
    standing: Any, rows: dict[int, int], positions: dict[int, int]
) -> Iterator[tuple[Any, ...]]:
    said = standing.filter(claim=Claim.ONE_OF)
    for (pk, image, class_ids), source in _with_source(said, "class_ids"):
        classes = {positions.get(class_id) for class_id in class_ids}
        if image in rows and len(classes) == 1 and None not in classes:
            yield pk, rows[image], classes.pop(), *source, True


def _with_source(said: Any, *names: str) -> Iterator[tuple[list[Any], tuple[int, float, int]]]:
    """Each statement's id, image and named fields, then its voter, error rate and reason."""
    source = ("author_id", "imported_author", "origin_id", "origin__noise_rate", "reason")
    columns = ("pk", "image_id", *names, *(f"answer__{name}" for name in source))
    voters: dict[object, int] = {}
    for row in said.order_by("pk").values_list(*columns).iterator(CHUNK):
        *own, author, imported_author, origin, noise_rate, reason = row
        voter = voters.setdefault(author or imported_author or (origin,), len(voters))
        error_rate = USUAL_ERROR_RATE if noise_rate is None else noise_rate
        if reason == Reason.RULING:
            error_rate = RULING_ERROR_RATE
        yield own, (voter, error_rate, REASONS.index(reason))
