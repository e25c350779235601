"""The images that a gallery filter matches, a page at a time.

The database knows paths and flags, and a model version's arrays know labels. The unfiltered
gallery is paged by the database; a filter gives a sorted array of keys, and a page is its slice.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db.models import F

from annotator.core.ids import id_array
from annotator.gallery.filters import CONFIDENCE_BANDS
from annotator.gallery.labelling import NONE, Labelling, excluded_ids
from annotator.gallery.search import Ranking
from annotator.images.bulk import in_parts
from annotator.images.models import ID_LIMIT, Image, ImageRole
from annotator.knowledge.predictions import STATE_NAMES
from annotator.projects.models import Project
from annotator.reports.audit import load_audit
from annotator.reports.scoring import NOT_PREDICTED, predicted_classes

PAGE_SIZE = 84
STORED_STATES: dict[str, dict[str, Any]] = {
    "reference": {"is_reference": True},
    "audit": {"role": ImageRole.AUDIT},
    "excluded": {"excluded": True},
}
CONFIDENCE_STEPS = 10_000


@dataclass(frozen=True)
class Page:
    images: list[Image]
    total: int
    # The sort key of the last image, if more follow.
    after: int | None


@dataclass(frozen=True)
class Selection:
    project: Project
    labelling: Labelling
    # A valid GalleryFilter's cleaned data.
    chosen: dict[str, Any]
    # Of a search by words. Only its images are shown, in its order.
    ranking: Ranking | None = None

    def page(self) -> Page:
        after = -1 if self.chosen["after"] is None else self.chosen["after"]
        if self.ranking or self._needs_labels() or self._stored_conditions():
            keys = self._sort_keys()
            total, ahead = len(keys), keys[keys > after][: PAGE_SIZE + 1].tolist()
        else:
            total = self.project.tally.image_count - len(excluded_ids(self.project))
            rest = self.project.images.filter(excluded=False, id__gt=after).order_by("id")
            ahead = list(rest.values_list("id", flat=True)[: PAGE_SIZE + 1])
        ids = [key % ID_LIMIT for key in ahead[:PAGE_SIZE]]
        # An image erased since the last round is still in its arrays.
        found = self.project.images.in_bulk(ids)
        images = [found[image_id] for image_id in ids if image_id in found]
        return Page(images, total, ahead[PAGE_SIZE - 1] if len(ahead) > PAGE_SIZE else None)

    def image_ids(self) -> list[int]:
        return (self._sort_keys() % ID_LIMIT).tolist()

    def _needs_labels(self) -> bool:
        return self._filters_by_label() or bool(self.chosen["order"])

    def _filters_by_label(self) -> bool:
        chosen = self.chosen
        by_id = any(chosen[name] is not None for name in ("label", "group", "truth", "predicted"))
        by_state = chosen["state"] not in ("", *STORED_STATES)
        return by_id or by_state or bool(chosen["confidence"])

    def _stored_conditions(self) -> dict[str, Any]:
        conditions = dict(STORED_STATES.get(self.chosen["state"], {}))
        if self.chosen["path"]:
            conditions["path__icontains"] = self.chosen["path"]
        if self.chosen["origin"] is not None:
            conditions["origin"] = self.chosen["origin"]
        return conditions

    def _stored_ids(self) -> np.ndarray:
        # Adding 0 keeps SQLite off the project's indexes. They visit rows in the ids' random
        # order, which takes nine times as long as reading the table straight through.
        ours = Image.objects.alias(home=F("project") + 0).filter(home=self.project.pk)
        images = ours.filter(**{"excluded": False} | self._stored_conditions())
        return np.sort(id_array(images.values_list("id", flat=True)))

    def _sort_keys(self) -> np.ndarray:
        """Ascending. A key is the image's id, with its rank or confidence above it for an order."""
        if self.ranking:
            return self._ranked_keys(id_array(self.ranking.image_ids))
        if not self._needs_labels():
            return self._stored_ids()
        known = self.labelling.image_ids
        keep = self._label_mask()
        if self._stored_conditions():
            keep &= np.isin(known, self._stored_ids(), assume_unique=True)
        else:
            keep &= ~np.isin(known, excluded_ids(self.project))
        if not self.chosen["order"]:
            return known[keep]
        steps = (self.labelling.confidence[keep] * CONFIDENCE_STEPS).astype(np.int64)
        return np.sort(steps * ID_LIMIT + known[keep])

    def _ranked_keys(self, ranked: np.ndarray) -> np.ndarray:
        # By id alone, or SQLite may read the project's whole index. All of them are the project's.
        images = Image.objects.filter(**{"excluded": False} | self._stored_conditions())
        ids = images.values_list("id", flat=True)
        stored = [pk for part in in_parts(ranked.tolist()) for pk in ids.filter(pk__in=part)]
        keep = np.isin(ranked, stored)
        if self._filters_by_label():
            keep &= np.isin(ranked, self.labelling.image_ids[self._label_mask()])
        return np.flatnonzero(keep) * ID_LIMIT + ranked[keep]

    def _label_mask(self) -> np.ndarray:
        labelling, chosen = self.labelling, self.chosen
        named = labelling.class_ids != NONE
        keep = np.ones(len(named), bool)
        if chosen["label"] is not None:
            keep &= labelling.class_ids == chosen["label"]
        if chosen["state"] in STATE_NAMES:
            keep &= named & (labelling.state == STATE_NAMES.index(chosen["state"]))
        if chosen["state"] == "unusable":
            keep &= labelling.unusable > 0.5
        if chosen["confidence"]:
            low, high = CONFIDENCE_BANDS[chosen["confidence"]]
            keep &= named & (labelling.confidence >= low) & (labelling.confidence < high)
        if chosen["group"] is not None:
            keep &= labelling.in_group_of(chosen["group"])
        if "cell_of" in chosen:
            keep &= np.isin(labelling.image_ids, self._confusion_cell())
        return keep

    def _confusion_cell(self) -> np.ndarray:
        audit, chosen = load_audit(self.project), self.chosen
        predicted = predicted_classes(chosen["cell_of"], audit)
        inside = predicted != NOT_PREDICTED
        if chosen["truth"] is not None:
            inside &= audit.class_ids == chosen["truth"]
        if chosen["predicted"] is not None:
            inside &= predicted == chosen["predicted"]
        return audit.image_ids[inside]
