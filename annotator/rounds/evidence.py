"""From rows to the learner's arrays. Audit and validation images never get through."""

from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from annotator.core.ids import id_array, rows_in
from annotator.knowledge.consensus import check_counts
from annotator.knowledge.ledger import CLAIMS, REASONS, Ledger
from annotator.knowledge.statements import RULING, read_in_force
from annotator.knowledge.usable import unusable_ids
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason
from annotator.rounds.features import Features
from annotator.rounds.listing import RowOf, list_images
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
    statement_ids: tuple[np.ndarray, ...]
    speakers: list[Speaker]
    row_of: RowOf


def load_evidence(
    project: Project,
    features: Features,
    last_answer_id: int | None = None,
    row_of: RowOf | None = None,
) -> TrainingSet:
    """The rows are those of `row_of`, or else in the order of the features."""
    images = list_images(project)
    if row_of is None:
        row_of = RowOf(features.image_ids[np.isin(features.image_ids, images.ids[images.in_pool])])
    subjects, rows = np.full(len(row_of), -1), row_of.many(images.ids[images.subjects >= 0])
    subjects[rows[rows >= 0]] = images.subjects[images.subjects >= 0][rows >= 0]
    references, unusable = map(
        row_of.many, (images.ids[images.is_reference], unusable_ids(project))
    )

    today, ledger = current_class_ids(project), read_in_force(project)
    class_ids = sorted(set(today.values()))
    said = _statements(ledger, row_of, last_answer_id)
    named, whole = _named_classes(ledger, today, class_ids)
    pairs = said[np.isin(said["claim"], [CLAIMS.index(each) for each in PAIR_CLAIMS])]
    pairs = pairs[pairs["other"] >= 0]
    names, denials = (said[said["claim"] == CLAIMS.index(c)] for c in (Claim.ONE_OF, Claim.NONE_OF))
    # With one of its classes removed, "one of these" no longer says that it is another.
    names = names[whole[names["named"]]]
    denials = denials[np.diff(named.indptr)[denials["named"]] > 0]
    kinds = pairs, names, denials
    speakers, (by_pairs, by_names, by_denials) = _speakers(ledger, kinds)
    same = pairs["claim"] == CLAIMS.index(Claim.SAME)
    answers = (
        Pairs(np.column_stack([pairs["image"], pairs["other"]]), by_pairs, same),
        OneOf(names["image"][:, None].copy(), by_names, named[names["named"]]),
        NotClasses(denials["image"][:, None].copy(), by_denials, named[denials["named"]]),
    )
    return TrainingSet(
        image_ids=row_of.ids,
        subjects=subjects,
        references=references[references >= 0].tolist(),
        class_ids=class_ids,
        evidence=Evidence(
            answers, np.sort(unusable[unusable >= 0]).tolist(), _sources(project, speakers)
        ),
        statement_ids=tuple(entries["statement"].copy() for entries in kinds),
        speakers=speakers,
        row_of=row_of,
    )


def _statements(ledger: Ledger, row_of: RowOf, last_answer_id: int | None) -> np.ndarray:
    """The entries about these images, with rows in place of image ids."""
    # Checks count through each person's error rates, and must not count twice.
    said = ledger.entries[ledger.entries["reason"] != REASONS.index(Reason.CHECK)]
    if last_answer_id is not None:
        said = said[said["answer"] <= last_answer_id]
    said["image"], said["other"] = row_of.many(said["image"]), row_of.many(said["other"])
    return said[said["image"] >= 0]


def _named_classes(
    ledger: Ledger, today: dict[int, int], class_ids: list[int]
) -> tuple[sparse.csr_array, np.ndarray]:
    """[lists, K] the columns of each of the ledger's class lists, and whether it has lost none."""
    column = {class_id: place for place, class_id in enumerate(class_ids)}
    lists = [sorted({column[today[pk]] for pk in ids if pk in today}) for ids in ledger.class_lists]
    columns, starts = id_array(chain(*lists)), np.cumsum([0, *map(len, lists)])
    shape = len(lists), max(len(class_ids), 1)
    whole = [bool(ids) and all(pk in today for pk in ids) for ids in ledger.class_lists]
    return sparse.csr_array((np.ones(len(columns), bool), columns, starts), shape), np.array(
        whole, bool
    )


def _speakers(
    ledger: Ledger, kinds: tuple[np.ndarray, ...]
) -> tuple[list[Speaker], list[np.ndarray]]:
    """In the order that they first spoke, and each entry's place among them."""
    said, authors = np.concatenate(kinds), list(ledger.authors)
    keys = 2 * said["author"] + (said["reason"] == RULING)
    in_turn = keys[np.argsort(said["statement"])]
    heard = in_turn[np.sort(np.unique(in_turn, return_index=True)[1])]
    speakers = [
        Speaker(authors[key // 2].user_id, bool(key % 2), *authors[key // 2][1:]) for key in heard
    ]
    places = rows_in(heard, keys, np.argsort(heard))
    return speakers, np.split(places, np.cumsum([len(entries) for entries in kinds[:-1]]))


def _sources(project: Project, speakers: list[Speaker]) -> tuple[Source, ...]:
    noise_rates = dict(project.answer_imports.values_list("id", "noise_rate"))
    checks = check_counts(project)

    def source_for(speaker: Speaker) -> Source:
        if speaker.ruling:
            return Source(error_rate=RULING_ERROR)
        if speaker.import_id:
            return Source(error_rate=noise_rates[speaker.import_id])
        if speaker.user_id in checks:
            checked, failed = checks[speaker.user_id]
            return Source(checked=checked, failed=failed)
        return Source()

    return tuple(map(source_for, speakers))
