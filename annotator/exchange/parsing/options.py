"""What a user can say about a file, and the error that asks them to."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from annotator.core.errors import Refusal
from annotator.tables import TableError


class Use(StrEnum):
    ANSWERS = "answers"  # the model learns from them
    TRUTH = "truth"  # true classes, kept aside to measure accuracy and check annotators
    QUESTIONS = "questions"  # pairs to put to the annotators


@dataclass(frozen=True)
class Options:
    use: Use = Use.ANSWERS
    noise_rate: float | None = None
    # Needed only where the file leaves these in doubt.
    image_columns: Sequence[str] = ()
    answer_column: str = ""
    same_word: str = ""

    def __post_init__(self) -> None:
        if self.noise_rate is not None and not 0 <= self.noise_rate < 1:
            raise Refusal("The noise rate is the share of wrong answers: at least 0, and below 1.")
        if self.noise_rate is not None and self.use != Use.ANSWERS:
            raise Refusal("Only answers have a noise rate, not ground truth or pairs to ask.")


class Ambiguous(TableError):
    """The file can be read in several ways. Setting `option` to one of `choices` settles it."""

    def __init__(self, message: str, option: str, choices: Sequence[str]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)
