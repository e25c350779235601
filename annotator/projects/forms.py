from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.core.validators import MaxValueValidator, MinValueValidator

from annotator.projects.changes import BODY_SETTINGS, check_body
from annotator.projects.models import PRICE_FIELDS, Project, Purpose, QuestionKind

INSTRUCTIONS_HELP = "What counts as the same class? Annotators can read this at any time."


class PercentField(forms.FloatField):
    """A fraction, shown and typed as a percentage."""

    def __init__(
        self, label: str, help_text: str, low: int = 0, high: float = 100, required: bool = True
    ) -> None:
        super().__init__(
            label=f"{label} (%)",
            help_text=help_text,
            min_value=low,
            max_value=high,
            required=required,
        )

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}" if isinstance(value, float | int) else value

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return None if typed is None else round(typed / 100, 12)

    def has_changed(self, initial: Any, data: Any) -> bool:
        if self.show_hidden_initial:  # Then it comes from the page, as a percentage.
            return super().has_changed(initial, data)
        shown = self.prepare_value(initial)
        return super().has_changed(shown and float(shown), data)


def goal_field(initial: float | None = None) -> PercentField:
    field = PercentField(
        "Goal for the labels",
        "How many of the labels must be right, such as 98. SameKind works to this, proves it on a "
        "random sample, and stops. Leave it empty to go on until every image is settled.",
        low=50,
        high=99.99,
        required=False,
    )
    field.initial = initial
    return field


SECTIONS = {
    "Project": ["name", "purpose", "instructions"],
    "Questions": [
        *("question_kinds", "label_share", "random_pair_share", "audit_size", "check_share"),
        "allow_new_classes",
    ],
    "Who sees classes": ["labellers", "private"],
    "Cost and goal": [
        *("currency", "hourly_rate", "reviewer_hourly_rate", "budget"),
        *(*PRICE_FIELDS.values(), "label_goal", "target_accuracy", "lead_measure"),
    ],
    "Model (advanced)": ["body", "image_size", "head", "deep_minutes", "flips"],
}


def _range_messages(name: str, field: forms.IntegerField) -> dict[str, str]:
    checks = field.validators
    if not isinstance(field, PercentField):
        checks = Project._meta.get_field(name).validators  # type: ignore[union-attr]
    low, high = (
        next(each.limit_value for each in checks if isinstance(each, kind))
        for kind in (MinValueValidator, MaxValueValidator)
    )
    return dict.fromkeys(("min_value", "max_value"), f"Give a number from {low:,} to {high:,}.")


class SettingsForm(forms.ModelForm):
    purpose = forms.ChoiceField(
        label="What is it for?", choices=Purpose.choices, required=False, widget=forms.RadioSelect
    )
    question_kinds = forms.MultipleChoiceField(
        label="Kinds of question", choices=QuestionKind.choices, widget=forms.CheckboxSelectMultiple
    )
    label_share = PercentField(
        "Cap on label questions",
        "Once each class has an example, and audit labels apart. 100 asks for names only.",
    )
    random_pair_share = PercentField(
        "Pairs chosen at random", "They make a representative pair dataset, but teach less."
    )
    check_share = PercentField(
        "Checks and second opinions", "Asked when more than one person annotates.", high=50
    )
    label_goal = goal_field()
    target_accuracy = PercentField("Target accuracy", "What the model's forecast aims at.", low=1)

    class Meta:
        model = Project
        fields = [name for names in SECTIONS.values() for name in names]
        widgets = {"instructions": forms.Textarea({"rows": 4})}
        labels = {
            "audit_size": "Audit labels",
            "allow_new_classes": "Annotators may add classes",
            "labellers": "Who names images",
            "private": "Keep the classes private",
            "reviewer_hourly_rate": "Reviewers’ hourly rate",
            **{field: f"Price of a {kind}" for kind, field in PRICE_FIELDS.items()},
            "lead_measure": "Leading measure",
            "body": "Pretrained model",
            "image_size": "Image size (pixels)",
            "deep_minutes": "Minutes for deep training",
            "flips": "A mirrored image is the same class",
        }
        help_texts = {
            "instructions": INSTRUCTIONS_HELP,
            "audit_size": "Images named only to measure accuracy. More narrow its interval.",
            "private": "Annotators get no label questions and never see a class name.",
            "hourly_rate": "A new rate or price applies to answers from now on.",
            "reviewer_hourly_rate": "Owners too. Used instead of any other rate or price.",
            "budget": "Questions pause when this much is spent. It needs a rate or a price.",
            **dict.fromkeys(PRICE_FIELDS.values(), "Used instead of the hourly rate."),
            "body": "A Hugging Face name or a folder. A change embeds every image again, and "
            "SameKind then keeps to your choice. The Models page can compare models first.",
            "image_size": "Twice the size sees finer detail, and is four or five times slower. "
            "SigLIP 2 needs 224.",
            "flips": "Turn this off for letters, digits and signs.",
        }

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        # Another tab, another owner or a stronger body may change things while the page is open.
        for name, field in self.fields.items():
            field.show_hidden_initial = not self.data or f"initial-{name}" in self.data
            if isinstance(field, forms.IntegerField):  # Which a FloatField is too.
                field.error_messages |= _range_messages(name, field)

    def clean_purpose(self) -> str:
        return self.cleaned_data["purpose"] or self.initial["purpose"]

    def clean_body(self) -> str:
        if BODY_SETTINGS.intersection(self.changed_data):
            check_body(self.cleaned_data["body"], self.user, self.initial["body"])
        return self.cleaned_data["body"]

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for title, names in SECTIONS.items():
            yield title, [self[name] for name in names]

    def shown_choices(self) -> Iterator[str]:
        """What the lists of choices first showed. Other fields render that themselves."""
        lists = (each for each in self if each.use_fieldset and each.field.show_hidden_initial)
        return (each.as_hidden(only_initial=True) for each in lists)

    def changes(self) -> dict[str, Any]:
        changed = set(self.changed_data)
        if self.cleaned_data["purpose"] == self.initial["purpose"]:
            changed.discard("purpose")
        if changed & BODY_SETTINGS:  # The owner chose the two as they stood on the page.
            changed |= BODY_SETTINGS
        changes = {name: self.cleaned_data[name] for name in changed}
        if "question_kinds" in changes:
            changes["question_kinds"] = self._kinds_with_edits()
        return changes

    def _kinds_with_edits(self) -> list[str]:
        """Each box is a setting of its own, so one that was left alone keeps its present value."""
        ticked, present = self.cleaned_data["question_kinds"], self.initial["question_kinds"]
        shown = forms.MultipleHiddenInput().value_from_datadict(
            self.data, self.files, "initial-question_kinds"
        )
        edited = set(ticked) ^ set(shown or present)
        kinds = [k for k in QuestionKind.values if k in (ticked if k in edited else present)]
        return kinds or ticked
