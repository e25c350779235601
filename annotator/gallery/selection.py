"""The images that a gallery filter matches, a page at a time.

The database knows paths and flags, and a model version's arrays know labels. The unfiltered
gallery is paged by the database; a filter gives a sorted array of keys, and a page is its slice.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from django import forms
from django.db.models import F, Q
from django.http import QueryDict

from annotator.core.ids import id_array
from annotator.gallery.search import MAX_TEXT_LENGTH, Ranking
from annotator.images.bulk import in_parts
from annotator.images.models import ID_LIMIT, Image, ImagePath, ImageRole
from annotator.knowledge.labels import NONE, SOURCES, Labelling, ModelView, load_labelling
from annotator.knowledge.statements import excluded_ids
from annotator.projects.classes import current_names
from annotator.projects.models import Project
from annotator.reports.audit import load_audit
from annotator.reports.scoring import NOT_PREDICTED, predicted_classes
from annotator.rounds.versions import latest_version

PAGE_SIZE = 84
STORED_STATES: dict[str, dict[str, Any]] = {
    "reference": {"is_reference": True},
    "audit": {"role": ImageRole.AUDIT},
    "excluded": {"excluded": True},
    "faulty": {"fault__gt": ""},
}
CONFIDENCE_STEPS = 10_000

# From the first figure up to, but not including, the second.
CONFIDENCE_BANDS = {"low": (0, 0.5), "medium": (0.5, 0.9), "high": (0.9, 2)}
CONFIDENCES = [("", "Any"), ("low", "Under 50%"), ("medium", "50% to 90%"), ("high", "90% or more")]
STATES = [
    ("", "Any but excluded"),
    ("answered", "Named by an answer"),
    ("inferred", "Follows from answers"),
    ("predicted", "Predicted only"),
    ("disputed", "Disputed"),
    ("unusable", "Marked unusable"),
    ("looks_unusable", "Looks unusable"),
    ("reference", "Reference images"),
    ("audit", "Audit images"),
    ("excluded", "Excluded"),
    ("faulty", "File missing or changed"),
]
ORDERS = [("", "Shuffled"), ("doubt", "Least sure first")]
NO_SUCH_CLASS = {"invalid_choice": "That class has been merged or removed."}


def _class_field(**options: Any) -> forms.TypedChoiceField:
    return forms.TypedChoiceField(
        required=False,
        coerce=lambda value: NONE if value == "none" else int(value),
        empty_value=None,
        error_messages=NO_SUCH_CLASS,
        **options,
    )


def hidden_id() -> forms.IntegerField:
    return forms.IntegerField(
        required=False, min_value=0, max_value=ID_LIMIT, widget=forms.HiddenInput
    )


class GalleryFilter(forms.Form):
    text = forms.CharField(
        label="Search by words",
        required=False,
        max_length=MAX_TEXT_LENGTH,
        widget=forms.SearchInput({"placeholder": "What the images show, such as “red carton”"}),
    )
    label = _class_field(label="Class")
    state = forms.ChoiceField(choices=STATES, required=False)
    confidence = forms.ChoiceField(choices=CONFIDENCES, required=False)
    path = forms.CharField(label="Path contains", required=False, max_length=500)
    order = forms.ChoiceField(choices=ORDERS, required=False)

    # Set by links. A group is named by one of its images, as its number changes with each model.
    group = hidden_id()
    origin = hidden_id()
    # A cell of a model version's confusion matrix.
    truth = _class_field(widget=forms.HiddenInput)
    predicted = _class_field(widget=forms.HiddenInput)
    version = hidden_id()
    # The sort key of the last image on the page before.
    after = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    # Searches, by job: the one that made the first page, and a failed one to try again.
    ranking = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    retry = forms.IntegerField(required=False, min_value=0, max_value=2**62)

    def __init__(self, project: Project, query: QueryDict) -> None:
        super().__init__(query)
        self.project = project
        self.names = current_names(project)
        by_name = sorted(self.names.items(), key=lambda each: each[1].casefold())
        for name in ("label", "truth", "predicted"):
            field = self.fields[name]
            assert isinstance(field, forms.ChoiceField)
            field.choices = [("", "Any"), ("none", "No class yet"), *by_name]

    def clean(self) -> None:
        chosen = self.cleaned_data
        if chosen.get("truth") is None and chosen.get("predicted") is None:
            return
        if (version_id := chosen.get("version")) is None:
            chosen["cell_of"] = latest_version(self.project)
        else:
            chosen["cell_of"] = self.project.versions.filter(pk=version_id).first()
        if chosen["cell_of"] is None:
            raise forms.ValidationError("This project has no such model version.")

    @property
    def narrowed(self) -> bool:
        others = ("order", "after", "ranking", "retry")
        return any(self.data.get(name) for name in self.fields if name not in others)

    def links(self) -> list[str]:
        """The filters that have no field on the page, in words."""
        chosen, words = self.cleaned_data, []
        if chosen.get("truth") is not None:
            words.append(f"Audit label: {self.names.get(chosen['truth'], 'none')}")
        if chosen.get("predicted") is not None:
            words.append(f"Predicted: {self.names.get(chosen['predicted'], 'no class')}")
        if chosen.get("group") is not None:
            words.append("One group")
        if chosen.get("origin") is not None:
            words.append("One import")
        return words


@dataclass(frozen=True)
class Page:
    images: list[Image]
    total: int
    # The sort key of the last image, if more follow.
    after: int | None


@dataclass(frozen=True)
class Selection:
    project: Project
    model: ModelView
    # A valid GalleryFilter's cleaned data.
    chosen: dict[str, Any]
    # Of a search by words. Only its images are shown, in its order.
    ranking: Ranking | None = None

    @cached_property
    def labelling(self) -> Labelling:
        labelling = load_labelling(self.project, self.model)
        blanks_match = self.chosen["label"] == NONE or self.chosen["order"]
        if blanks_match and len(labelling.image_ids) != self.project.tally.image_count:
            return labelling.at(self._stored_ids())  # No model has seen them all.
        return labelling

    def labels_of(self, images: list[Image]) -> Labelling:
        if self._needs_labels():
            return self.labelling
        return load_labelling(self.project, self.model, [image.pk for image in images])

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
        conditions: dict[str, Any] = {"excluded": False} | self._stored_conditions()
        if text := conditions.pop("path__icontains", None):
            copies = ImagePath.objects.filter(path__icontains=text).values("image_id")
            ours = ours.filter(Q(path__icontains=text) | Q(pk__in=copies))
        images = ours.filter(**conditions)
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
        if chosen["state"] in SOURCES[1:]:
            keep &= labelling.source == SOURCES.index(chosen["state"])
        if chosen["state"] == "disputed":
            keep &= labelling.disputed
        if chosen["state"] == "looks_unusable":
            keep &= np.isin(labelling.image_ids, self.model.looks_unusable())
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
