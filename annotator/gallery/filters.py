"""The gallery's query string."""

from typing import Any

from django import forms
from django.http import QueryDict

from annotator.gallery.labelling import NONE
from annotator.gallery.search import MAX_TEXT_LENGTH
from annotator.images.models import ID_LIMIT
from annotator.projects.models import Project
from annotator.rounds.versions import latest_version

# From the first figure up to, but not including, the second.
CONFIDENCE_BANDS = {"low": (0, 0.5), "medium": (0.5, 0.9), "high": (0.9, 2)}
CONFIDENCES = [("", "Any"), ("low", "Under 50%"), ("medium", "50% to 90%"), ("high", "90% or more")]
STATES = [
    ("", "Any but excluded"),
    ("answered", "Named by an answer"),
    ("inferred", "Follows from answers"),
    ("predicted", "Predicted only"),
    ("unusable", "Empty or unusable"),
    ("reference", "Reference images"),
    ("audit", "Audit images"),
    ("excluded", "Excluded"),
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
        self.names = dict(project.classes.current().values_list("id", "name"))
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
