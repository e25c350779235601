"""Statements as arrays. What a statement says never changes, so a process reads each only once."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotator.core.ids import id_array, rows_in
from annotator.projects.models import Project
from annotator.questions.models import Claim, Reason, Statement

CLAIMS, REASONS = Claim.values, Reason.values
ENTRY = np.dtype(
    [
        *((name, np.int64) for name in ("statement", "answer", "image", "other")),
        *(("claim", np.int8), ("reason", np.int8), ("author", np.int32), ("named", np.int32)),
    ]
)
WORTH_KEEPING = 2000


class Author(NamedTuple):
    user_id: int | None
    import_id: int | None
    imported_name: str


@dataclass(frozen=True, eq=False)
class Ledger:
    """`ENTRY` records, oldest first. `other` is -1 for none, and the last four fields are places.

    They are in `CLAIMS`, in `REASONS`, and in these two.
    """

    entries: NDArray[np.void] = field(default_factory=lambda: np.empty(0, ENTRY))
    authors: dict[Author, int] = field(default_factory=dict)
    class_lists: dict[tuple[int, ...], int] = field(default_factory=dict)

    def claiming(self, *claims: str) -> NDArray[np.void]:
        return self.entries[np.isin(self.entries["claim"], [CLAIMS.index(c) for c in claims])]

    def followed_by(self, statements: QuerySet[Statement]) -> "Ledger":
        about = ("reason", "author_id", "origin_id", "imported_author")
        rows = statements.order_by().values_list(
            *("id", "answer_id", "image_id", "other_id", "claim", "class_ids"),
            *(f"answer__{name}" for name in about),
        )
        authors, lists = dict(self.authors), dict(self.class_lists)
        read = np.fromiter(
            (
                (
                    *(pk, answer, image, -1 if other is None else other),
                    *(CLAIMS.index(claim), REASONS.index(reason)),
                    authors.setdefault(Author(*author), len(authors)),
                    lists.setdefault(tuple(named), len(lists)),
                )
                for pk, answer, image, other, claim, named, reason, *author in rows.iterator(5000)
            ),
            ENTRY,
        )
        return Ledger(np.append(self.entries, read[np.argsort(read["statement"])]), authors, lists)


_kept: dict[object, Ledger] = {}


def whole_ledger(project: Project, standing: QuerySet[Statement]) -> Ledger:
    """Of all the project's `standing` statements. Only the ids of those seen before are read."""
    key = project.pk, project.created_at
    if (known := _kept.get(key)) is None:
        ledger = Ledger().followed_by(standing)
    else:
        ids = id_array(standing.order_by().values_list("id", flat=True).iterator(50_000))
        rows = rows_in(known.entries["statement"], ids)
        first_new = ids[rows < 0].min(initial=np.iinfo(np.int64).max)
        old = known.entries[np.sort(rows[ids < first_new])]
        ledger = Ledger(old, known.authors, known.class_lists)
        if len(old) < len(ids):
            # Without the project, or SQLite reads all its statements to find the few newest.
            new = ids[ids >= first_new].tolist()
            few = len(new) <= WORTH_KEEPING
            unseen = (
                Statement.objects.filter(pk__in=new)
                if few
                else standing.filter(pk__gte=int(first_new))
            )
            ledger = ledger.followed_by(unseen)
    if len(ledger.entries) >= WORTH_KEEPING:
        _kept.clear()
        _kept[key] = ledger
    return ledger
