"""From rows to the learner's arrays. Audit and validation images never get through."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotator.images.models import ImageRole
from annotator.knowledge.consensus import check_counts
from annotator.knowledge.statements import in_force
from annotator.knowledge.usable import unusable_ids
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason
from annotator.rounds.features import Features
from training.constants import RULING_ERROR
from training.evidence import Evidence, NotClasses, OneOf, Pairs, Source


class Speaker(NamedTuple):
    """Whoever shares one set of error rates: a person, their rulings, or a name in an import."""

    user_id: int | None
    ruling: bool
    import_id: int | None
    imported_name: str


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The embedded pool images, and what is known about them. All arrays share these rows."""

    image_ids: np.ndarray
    subjects: np.ndarray  # -1 for none
    references: list[int]
    class_ids: list[int]
    evidence: Evidence
    # Row for row with `evidence.answers`, and with `evidence.sources`.
    statement_ids: tuple[list[int], ...]
    speakers: list[Speaker]

    @cached_property
    def row_of(self) -> dict[int, int]:
        return {image_id: row for row, image_id in enumerate(self.image_ids.tolist())}


def load_evidence(
    project: Project, features: Features, last_answer_id: int | None = None
) -> TrainingSet:
    pool = project.images.filter(role=ImageRole.POOL, excluded=False)
    subject_of = dict(pool.values_list("id", "subject"))
    image_ids = [each for each in dict.fromkeys(features.image_ids.tolist()) if each in subject_of]
    row_of = {image_id: row for row, image_id in enumerate(image_ids)}
    numbers = {"": -1}
    subjects = [numbers.setdefault(subject_of[each], len(numbers)) for each in image_ids]
    references = pool.filter(is_reference=True).values_list("id", flat=True)

    reader = _StatementReader(project, row_of)
    # Checks count through each person's error rates, and must not count twice.
    statements = in_force(project).exclude(answer__reason=Reason.CHECK)
    if last_answer_id is not None:
        statements = statements.filter(answer_id__lte=last_answer_id)
    for row in statements.order_by("id").values_list(*reader.COLUMNS):
        reader.read(*row)
    return TrainingSet(
        image_ids=np.array(image_ids, np.int64),
        subjects=np.array(subjects, np.int64),
        references=[row_of[each] for each in references if each in row_of],
        class_ids=reader.class_ids,
        evidence=reader.evidence(),
        statement_ids=tuple(reader.statement_ids.values()),
        speakers=list(reader.speakers),
    )


class _StatementReader:
    COLUMNS = (
        *("id", "claim", "image_id", "other_id", "class_ids"),
        *("answer__reason", "answer__author", "answer__origin", "answer__imported_author"),
    )

    def __init__(self, project: Project, row_of: dict[int, int]) -> None:
        self.project = project
        self.row_of = row_of
        today = current_class_ids(project)
        self.class_ids = sorted(set(today.values()))
        columns = {class_id: column for column, class_id in enumerate(self.class_ids)}
        self.column_of = {old: columns[new] for old, new in today.items()}
        self.rows: dict[Any, list[Any]] = {Pairs: [], OneOf: [], NotClasses: []}
        self.statement_ids: dict[Any, list[int]] = {kind: [] for kind in self.rows}
        self.speakers: dict[Speaker, int] = {}

    def read(
        self,
        pk: int,
        claim: str,
        image_id: int,
        other_id: int | None,
        class_ids: list[int],
        reason: str,
        author: int | None,
        origin: int | None,
        name: str,
    ) -> None:
        image = self.row_of.get(image_id)
        columns = sorted({self.column_of[each] for each in class_ids if each in self.column_of})
        if image is None:
            return
        kind: type
        said: tuple[Any, ...]
        if claim in PAIR_CLAIMS and other_id in self.row_of:
            kind, said = Pairs, (self.row_of[other_id], claim == Claim.SAME)
        # With one of its classes removed, "one of these" no longer says that it is another.
        elif claim == Claim.ONE_OF and all(each in self.column_of for each in class_ids):
            kind, said = OneOf, (columns,)
        elif claim == Claim.NONE_OF and columns:
            kind, said = NotClasses, (columns,)
        else:
            return
        speaker = Speaker(author, reason == Reason.RULING, origin, name)
        source = self.speakers.setdefault(speaker, len(self.speakers))
        self.rows[kind].append((image, *said, source))
        self.statement_ids[kind].append(pk)

    def evidence(self) -> Evidence:
        noise_rates = dict(self.project.answer_imports.values_list("id", "noise_rate"))
        checks = check_counts(self.project)

        def source_for(speaker: Speaker) -> Source:
            if speaker.ruling:
                return Source(error_rate=RULING_ERROR)
            if speaker.import_id:
                return Source(error_rate=noise_rates[speaker.import_id])
            if speaker.user_id in checks:
                checked, failed = checks[speaker.user_id]
                return Source(checked=checked, failed=failed)
            return Source()

        return Evidence(
            answers=tuple(kind.of(rows) for kind, rows in self.rows.items()),
            unusable=sorted(
                self.row_of[pk] for pk in unusable_ids(self.project) & self.row_of.keys()
            ),
            sources=tuple(map(source_for, self.speakers)),
        )
