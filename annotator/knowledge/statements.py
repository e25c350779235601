"""Which statements are in force, and reading them as votes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet
from numpy.typing import NDArray

from annotator.core.ids import id_array, rows_in
from annotator.knowledge.ledger import CLAIMS, REASONS, Ledger, whole_ledger
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason, Statement, excluded_user_ids
from training.constants import UNJUDGED_ERROR

RULING = REASONS.index(Reason.RULING)
# `image` is a row. `other` is another row for a pair, and a class's position for a full label.
VOTE = np.dtype(
    [
        *((name, np.int64) for name in ("statement", "image", "other")),
        *(("voter", np.int32), ("error_rate", np.float32), ("reason", np.int8), ("same", bool)),
    ]
)
# `in_force` for plain SQL, to follow a FROM.
IN_FORCE = """questions_statement JOIN questions_answer a ON a.id = answer_id
    WHERE overruled_by_id IS NULL AND retracted_at IS NULL AND NOT EXISTS (SELECT 1
    FROM questions_excludedperson e WHERE e.project_id = a.project_id AND user_id = author_id)"""


def in_force(project: Project, among: QuerySet[Statement] | None = None) -> QuerySet[Statement]:
    """The evidence: not undone, not overruled, and not by an excluded person."""
    statements = project.statements.all() if among is None else among
    standing = statements.filter(overruled_by=None, answer__retracted_at=None)
    excluded = excluded_user_ids(project)
    return standing.exclude(answer__author__in=excluded) if excluded else standing


def excluded_answer_count(project: Project, last_answer_id: int) -> int:
    theirs = project.answers.live().filter(author__in=excluded_user_ids(project))
    return theirs.filter(id__lte=last_answer_id).count()


def excluded_ids(project: Project) -> np.ndarray:
    return id_array(project.images.filter(excluded=True).values_list("id", flat=True))


@dataclass(frozen=True)
class Votes:
    """The definite statements in force, as `VOTE` records of some 35 bytes, oldest first."""

    image_ids: np.ndarray  # of each row
    class_ids: list[int]  # today's, by position
    pairs: NDArray[np.void]
    labels: NDArray[np.void]
    unusable: NDArray[np.void]


def read_in_force(project: Project, only: Q | None = None) -> Ledger:
    if only is None:
        return whole_ledger(project, in_force(project))
    return Ledger().followed_by(in_force(project, Statement.objects.filter(only)))


def read_votes(
    project: Project, only: Q | None = None, image_ids: Iterable[int] | None = None
) -> Votes:
    """The rows are these images, or else all that are voted on. No pair holds an excluded one."""
    today, ledger = current_class_ids(project), read_in_force(project, only)
    class_ids = sorted(set(today.values()))
    place = {class_id: position for position, class_id in enumerate(class_ids)}
    named = id_array(place.get(one_class(each, today) or -1, -1) for each in ledger.class_lists)
    names, denials = ledger.claiming(Claim.ONE_OF), ledger.claiming(Claim.NONE_OF)
    names["other"], denials["other"] = named[names["named"]], named[denials["named"]]
    names = names[names["other"] >= 0]
    # An odd one out loses the earlier votes for that class.
    odd = denials[denials["reason"] == REASONS.index(Reason.BULK)][["image", "other", "statement"]]
    if tapped := {(image, other): pk for image, other, pk in odd.tolist()}:
        given = names[["statement", "image", "other"]].tolist()
        names = names[np.array([vote[0] > tapped.get(vote[1:], 0) for vote in given], bool)]
    kinds = ledger.claiming(*PAIR_CLAIMS), names, ledger.claiming(Claim.UNUSABLE)
    pairs, labels, marks = _as_votes(project, ledger, kinds)

    ends = [pairs["image"], pairs["other"], labels["image"], marks["image"]]
    ids = np.unique(np.concatenate(ends)) if image_ids is None else id_array(image_ids)
    fit = ~np.isin(ends[:2], excluded_ids(project) if len(pairs) else []).any(axis=0)
    order = np.argsort(ids)
    for end in ends:
        end[:] = rows_in(ids, end, order)
    pairs = pairs[fit & (pairs["image"] >= 0) & (pairs["other"] >= 0)]
    return Votes(ids, class_ids, pairs, labels[labels["image"] >= 0], marks[marks["image"] >= 0])


def _as_votes(
    project: Project, ledger: Ledger, kinds: Iterable[NDArray[np.void]]
) -> Iterator[NDArray[np.void]]:
    imported = any(author.import_id for author in ledger.authors)
    noise = dict(project.answer_imports.values_list("id", "noise_rate")) if imported else {}
    stated = [noise.get(author.import_id or 0) for author in ledger.authors]
    errors = np.array([UNJUDGED_ERROR if rate is None else rate for rate in stated])
    numbers: dict[object, int] = {}
    voters = id_array(
        numbers.setdefault(user or name or (origin,), len(numbers))
        for user, origin, name in ledger.authors
    )
    for entries in kinds:
        votes = np.empty(len(entries), VOTE)
        for name in ("statement", "image", "other", "reason"):
            votes[name] = entries[name]
        votes["voter"], votes["error_rate"] = voters[entries["author"]], errors[entries["author"]]
        votes["same"] = entries["claim"] == CLAIMS.index(Claim.SAME)
        yield votes


def one_class(class_ids: Iterable[int], today: dict[int, int]) -> int | None:
    """Today's class, if these are all that one. With one of them removed, it may be another."""
    named = {today.get(class_id) for class_id in class_ids}
    return named.pop() if len(named) == 1 else None


def follow_merges(class_ids: np.ndarray, today: dict[int, int]) -> np.ndarray:
    """Today's id for each class id, and -1 for a removed class or none."""
    table = np.full(max(today, default=0) + 2, -1)
    table[list(today)] = list(today.values())
    return table[class_ids.clip(max=len(table) - 1)]
