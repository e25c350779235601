from typing import Any

from django import forms

from annotator.exchange.exporting.options import (
    MAX_INFERRED,
    PAIR_FORMATS,
    SPLIT_FORMATS,
    ExportOptions,
    Format,
)
from annotator.exchange.parsing.options import Options, Use


class UploadForm(forms.Form):
    file = forms.FileField(
        help_text="CSV, TSV, Excel, JSON Lines, or an export from SameKind or Label Studio."
    )
    use = forms.ChoiceField(
        label="The file holds",
        widget=forms.RadioSelect,
        initial=Use.ANSWERS.value,
        choices=[
            (Use.ANSWERS.value, "Answers for the model to learn from"),
            (Use.TRUTH.value, "Ground truth, kept aside to measure accuracy"),
            (Use.QUESTIONS.value, "Pairs for the annotators to answer"),
        ],
    )
    wrong_percent = forms.FloatField(
        label="Wrong answers, %",
        help_text="If you know roughly how many are wrong. Otherwise it is estimated.",
        required=False,
        min_value=0,
        max_value=99,
    )

    def options(self) -> Options:
        use, percent = Use(self.cleaned_data["use"]), self.cleaned_data["wrong_percent"]
        return Options(use, None if percent is None or use != Use.ANSWERS else percent / 100)


class DoubtForm(forms.Form):
    """Asks what a preview could not tell."""

    LABELS = {
        "image_columns": "Which column or two columns name the images?",
        "answer_column": "Which column holds the answers?",
        "same_word": "Which word means same?",
    }

    def __init__(self, option: str, choices: list[str], data: Any = None) -> None:
        super().__init__(data)
        offered, label = [(choice, choice) for choice in choices], self.LABELS[option]
        if option == "image_columns":
            self.fields[option] = forms.MultipleChoiceField(
                choices=offered, label=label, widget=forms.CheckboxSelectMultiple
            )
            return
        if option == "same_word" and len(choices) == 1:
            offered.append(("(none)", "None: that word means different"))
        self.fields[option] = forms.ChoiceField(
            choices=offered, label=label, widget=forms.RadioSelect
        )


class ExportForm(forms.Form):
    format = forms.ChoiceField(label="What to export", choices=Format.choices)
    inferred = forms.BooleanField(
        label="Add inferred pairs",
        help_text="If A is the same as B, and B as C, then A is the same as C. These are marked.",
        required=False,
    )
    max_inferred = forms.IntegerField(
        label="At most",
        initial=ExportOptions.max_inferred,
        min_value=0,
        max_value=MAX_INFERRED,
        required=False,
    )
    same_percent = forms.IntegerField(
        label="Of them the same, %",
        widget=forms.NumberInput({"placeholder": "any"}),
        min_value=0,
        max_value=100,
        required=False,
    )
    split = forms.BooleanField(
        label="Split into train, validation and test",
        help_text="The splits share no image and no subject. Pairs that would cross are dropped.",
        required=False,
    )
    validation_percent = forms.IntegerField(
        label="Validation, %", initial=10, min_value=0, max_value=99, required=False
    )
    test_percent = forms.IntegerField(
        label="Test, %", initial=10, min_value=0, max_value=99, required=False
    )
    disjoint = forms.BooleanField(
        label="Disjoint pairs",
        help_text="Each image is in one pair at most, so a known image gives away little.",
        required=False,
    )

    def clean(self) -> None:
        if sum(map(self._number, ("validation_percent", "test_percent"))) >= 100:
            self.add_error("test_percent", "Leave some images for training.")

    def _number(self, name: str) -> int:
        given = self.cleaned_data.get(name)
        return self.fields[name].initial if given is None else given

    def options(self) -> ExportOptions:
        """Choices that do not apply to the format are hidden on the page, and ignored here."""
        given = self.cleaned_data
        of_pairs, split = given["format"] in PAIR_FORMATS, given["format"] in SPLIT_FORMATS
        held_out = [self._number("validation_percent"), self._number("test_percent")]
        return ExportOptions(
            format=given["format"],
            inferred=of_pairs and given["inferred"],
            max_inferred=self._number("max_inferred"),
            same_share=None if given["same_percent"] is None else given["same_percent"] / 100,
            splits=[100 - sum(held_out), *held_out] if split and given["split"] else [],
            disjoint=of_pairs and given["disjoint"],
        )
