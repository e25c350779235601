"""A project's images as arrays, which a worker reads again only after they have changed."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from annotator.core.ids import id_array, rows_in
from annotator.images.models import ImageRole
from annotator.projects.models import Project, Tally

ROLES = ImageRole.values
FACTS = np.dtype(
    [
        ("id", np.int64),
        ("subject", np.int32),
        ("role", np.int8),
        ("excluded", bool),
        ("reference", bool),
    ]
)
WORTH_KEEPING = 5000


@dataclass(frozen=True, eq=False)
class Listing:
    """Arrays [N], sorted by id."""

    ids: np.ndarray
    subjects: np.ndarray  # a number for each subject, and -1 for none
    roles: np.ndarray  # places in ROLES
    in_pool: np.ndarray  # and not excluded
    is_reference: np.ndarray
    excluded: np.ndarray


_kept: dict[object, Listing] = {}


def list_images(project: Project) -> Listing:
    # The revision comes first, so that a change made meanwhile is read again the next time.
    revision = Tally.objects.values_list("images_revision", flat=True).get(project=project)
    key = project.pk, project.created_at, revision
    if listing := _kept.get(key):
        return listing
    rows = project.images.values_list("id", "subject", "role", "excluded", "is_reference")
    numbers = {"": -1}
    facts = np.fromiter(
        (
            (pk, numbers.setdefault(subject, len(numbers)), ROLES.index(role), excluded, reference)
            for pk, subject, role, excluded, reference in rows.iterator(20_000)
        ),
        FACTS,
    )
    facts = facts[np.argsort(facts["id"])]
    in_pool = (facts["role"] == ROLES.index(ImageRole.POOL)) & ~facts["excluded"]
    listing = Listing(
        facts["id"].copy(),
        facts["subject"],
        facts["role"],
        in_pool,
        facts["reference"],
        facts["excluded"],
    )
    if len(facts) >= WORTH_KEEPING:
        _kept.clear()
        _kept[key] = listing
    return listing


class RowOf(Mapping[int, int]):
    """Each image's place in `ids`. A dict of a million would take a second to make."""

    def __init__(self, ids: np.ndarray) -> None:
        self.ids, self._order = ids, np.argsort(ids)
        self._sorted = ids[self._order]

    def many(self, image_ids: Iterable[int]) -> np.ndarray:
        """-1 for an image that has none."""
        return np.append(self._order, -1)[rows_in(self._sorted, id_array(image_ids))]

    def __getitem__(self, image_id: int) -> int:
        place = self._sorted.searchsorted(-1 if image_id is None else image_id)
        if place == len(self._sorted) or self._sorted[place] != image_id:
            raise KeyError(image_id)
        return int(self._order[place])

    def __iter__(self) -> Iterator[int]:
        return iter(self.ids.tolist())

    def __len__(self) -> int:
        return len(self.ids)
