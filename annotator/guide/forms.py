from typing import Any

from django import forms
from django.contrib.auth.models import User

from annotator.core.errors import Refusal
from annotator.image_imports.locations import location_of
from annotator.projects.classes import clean_name
from annotator.projects.forms import INSTRUCTIONS_HELP, goal_field
from annotator.projects.models import Purpose

UNKNOWN = "unknown"
USUAL_GOAL = 0.95


class SetUpForm(forms.Form):
    """For a project whose images are already on their way."""

    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    purpose = forms.ChoiceField(
        label="Choose one",
        choices=[
            (Purpose.CLASSES.value, "I can list them"),
            (UNKNOWN, "I don’t know them, and will name them as I meet them"),
            (
                Purpose.INDIVIDUALS.value,
                "They are individuals with no names: which animal, which product, whose hand",
            ),
        ],
        initial=Purpose.CLASSES.value,
        required=False,
        widget=forms.RadioSelect,
    )
    classes = forms.CharField(
        required=False, widget=forms.Textarea({"rows": 5}), help_text="One on each line."
    )
    label_goal = goal_field(initial=USUAL_GOAL)
    instructions = forms.CharField(
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 3}),
        help_text=INSTRUCTIONS_HELP,
    )

    def clean_classes(self) -> list[str]:
        lines = self.cleaned_data["classes"].splitlines()
        try:
            return [clean_name(line) for line in lines if line.strip()]
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def clean(self) -> dict[str, Any]:
        """The page hides the fields that do not apply, so what they hold does not count."""
        purpose = self.cleaned_data.get("purpose")
        hidden: dict[str, Any] = {}
        if purpose in (UNKNOWN, Purpose.INDIVIDUALS):
            hidden["classes"] = []
        if purpose == Purpose.INDIVIDUALS:
            hidden["label_goal"] = None
        for name in hidden:
            self.errors.pop(name, None)
        return self.cleaned_data | hidden

    def settings(self) -> dict[str, Any]:
        given = self.cleaned_data
        individuals = given["purpose"] == Purpose.INDIVIDUALS
        return {
            **{name: given[name] for name in ("name", "label_goal", "instructions")},
            "purpose": Purpose.INDIVIDUALS if individuals else Purpose.CLASSES,
            "allow_new_classes": not given["classes"],
        }


class NewProjectForm(SetUpForm):
    source = forms.CharField(
        label="Folder, archive or bucket on the server",
        required=False,
        widget=forms.TextInput({"placeholder": "/data/photos", "spellcheck": "false"}),
        help_text="Leave it empty to upload images from this computer on the next page.",
    )
    # The source whose folders' names the page has offered, so that they are offered only once.
    offered_for = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not user.is_superuser:  # Only an administrator may name a path on the server.
            del self.fields["source"]

    def clean_source(self) -> str:
        try:
            return self.cleaned_data["source"] and location_of(self.cleaned_data["source"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None

    def lacks_its_list(self) -> bool:
        given = self.cleaned_data
        is_new = given.get("source", "") not in ("", given["offered_for"])
        return is_new and given["purpose"] == Purpose.CLASSES and not given["classes"]
