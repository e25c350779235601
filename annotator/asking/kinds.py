"""What each kind of question knows: its reply, what that says, and which images it may show.

The questions that a kind offers are lists of image ids, in the order shown.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import combinations
from random import Random
from typing import Any, NamedTuple

from rest_framework.fields import BooleanField, CharField, Field, IntegerField

from annotator.core.bounded import ListField
from annotator.core.errors import Refusal
from annotator.projects.access import Access
from annotator.projects.classes import ensure_classes, find_class
from annotator.projects.models import ImageClass, Project, QuestionKind
from annotator.questions.former_names import class_once_called
from annotator.questions.models import Claim, Outcome, Statement, key_for
from annotator.questions.recording import label_statement, pair_statement

GRID_SIZE = 10
CHECK_GRIDS = 20
Shown = list[int]


class Window(NamedTuple):
    """A few random pool images, with their subjects."""

    subjects: dict[int, str]
    # The keys of the images and pairs that have been asked about.
    asked: set[str]
    # Images that have a name or a match, so that what is asked about them may be known.
    placed: set[int]


class Facts(NamedTuple):
    """What a check may rest on: images' classes, and whether pairs are the same."""

    project: Project
    subjects: dict[int, str]
    classes: dict[int, int]
    pairs: dict[tuple[int, int], int]


class Kind(ABC):
    # A reply holds one of these, or one of `COMMON_FIELDS`.
    fields: dict[str, Field]
    # An assumed median, the same as the default of `samekind simulate`.
    usual_seconds: float
    # Whether it shows class names, and so is only for those who may give labels.
    names_classes = False
    # Whether it means the same with its images in any order.
    symmetric = False
    # It is drawn at random only where this kind cannot be.
    stands_in_for: str | None = None

    @abstractmethod
    def statements(self, access: Access, shown: Shown, field: str, value: Any) -> list[Statement]:
        """What a reply says, refusing what the question rules out."""

    @abstractmethod
    def fallbacks(self, window: Window, rng: Random) -> Iterable[Shown]:
        """Random questions, the most useful first."""

    @abstractmethod
    def checks(self, facts: Facts, rng: Random) -> list[list[Shown]]:
        """Questions with known answers, in sets that are to be asked equally often."""

    @abstractmethod
    def reply(self, name: str, matches: list[int]) -> tuple[str, Any]:
        """From one who sees this class in the first image, and in these others."""


class Pair(Kind):
    fields = {"same": BooleanField(required=False)}
    usual_seconds = 2.7
    symmetric = True

    def statements(self, access: Access, shown: Shown, field: str, value: Any) -> list[Statement]:
        return [pair_statement(shown[0], shown[1], value)]

    def fallbacks(self, window: Window, rng: Random) -> Iterator[Shown]:
        """Every pair of the window: first some that share no image, last those of one subject."""
        images = list(window.subjects)
        disjoint = [images[start : start + 2] for start in range(0, len(images) - 1, 2)]
        disjoint.sort(key=window.placed.issuperset)
        yield from (pair for pair in disjoint if not _one_subject(window.subjects, *pair))
        rest = [rng.sample(pair, 2) for pair in combinations(images, 2)]
        rng.shuffle(rest)
        yield from sorted(rest, key=lambda pair: _one_subject(window.subjects, *pair))

    def checks(self, facts: Facts, rng: Random) -> list[list[Shown]]:
        classes = facts.classes
        implied = {(a, b): classes[a] == classes[b] for a, b in combinations(classes, 2)}
        different_and_same: list[list[Shown]] = [[], []]
        for pair, same in (facts.pairs | implied).items():
            if not _one_subject(facts.subjects, *pair):
                different_and_same[same].append(list(pair))
        return different_and_same

    def reply(self, name: str, matches: list[int]) -> tuple[str, Any]:
        return "same", bool(matches)


class Label(Kind):
    fields = {
        field: ListField(child=CharField(), required=False, allow_empty=False, max_length=1000)
        for field in ("classes", "not_classes")
    }
    usual_seconds = 4.2
    names_classes = True

    def statements(self, access: Access, shown: Shown, field: str, value: Any) -> list[Statement]:
        project, negated = access.project, field == "not_classes"
        if not access.sees_classes:
            # Not a 403, which tells the screen to keep the answer until its author signs in again.
            raise Refusal("Only reviewers and owners name images in this project.")
        found = [find_class(project, name) or class_once_called(project, name) for name in value]
        if found == [None] and project.allow_new_classes and not negated:
            proposed = ensure_classes(project, value)[value[0]]
            ImageClass.objects.filter(pk=proposed.pk).update(proposed=True)
            found = [proposed]
        if None in found:
            raise Refusal(f"There is no class '{value[found.index(None)]}' in this project.")
        return [label_statement(shown[0], [each.pk for each in found if each], negated)]

    def fallbacks(self, window: Window, rng: Random) -> list[Shown]:
        return [[image] for image in sorted(window.subjects, key=window.placed.__contains__)]

    def checks(self, facts: Facts, rng: Random) -> list[list[Shown]]:
        # A class's example stands beside its name on the screen.
        examples = set(facts.project.classes.values_list("example_image_id", flat=True))
        return [[[image] for image in facts.classes if image not in examples]]

    def reply(self, name: str, matches: list[int]) -> tuple[str, Any]:
        return "classes", [name]


class Grid(Kind):
    fields = {"matches": ListField(child=IntegerField(), required=False)}
    usual_seconds = 10.7
    stands_in_for = QuestionKind.PAIR  # A random grid is mostly wasted time.

    def statements(self, access: Access, shown: Shown, field: str, value: Any) -> list[Statement]:
        _check_among(value, shown[1:], "the grid's candidates")
        return [pair_statement(shown[0], each, each in value) for each in shown[1:]]

    def fallbacks(self, window: Window, rng: Random) -> Iterator[Shown]:
        for reference in window.subjects:
            others = [each for each in window.subjects if each != reference]
            if fresh := [i for i in others if key_for([reference, i]) not in window.asked]:
                yield [reference, *rng.sample(fresh, min(len(fresh), GRID_SIZE - 1))]

    def checks(self, facts: Facts, rng: Random) -> list[list[Shown]]:
        classes, grids = facts.classes, []
        for reference in list(classes)[:CHECK_GRIDS]:
            others = rng.sample(list(classes), len(classes))
            alike = [i for i in others if classes[i] == classes[reference] and i != reference]
            unlike = [i for i in others if classes[i] != classes[reference]]
            shown = (alike[: rng.randint(1, GRID_SIZE - 2)] + unlike)[: GRID_SIZE - 1]
            if alike and unlike:
                grids.append([reference, *rng.sample(shown, len(shown))])
        return [grids]

    def reply(self, name: str, matches: list[int]) -> tuple[str, Any]:
        return "matches", matches


KINDS: dict[str, Kind] = {
    QuestionKind.PAIR: Pair(),
    QuestionKind.LABEL: Label(),
    QuestionKind.GRID: Grid(),
}
COMMON_FIELDS: dict[str, Field] = {
    "unusable": ListField(child=IntegerField(), required=False, allow_empty=False),
    "unsure": BooleanField(required=False),
    "skip": BooleanField(required=False),
}
FIELDS = {name: f for kind in KINDS.values() for name, f in kind.fields.items()} | COMMON_FIELDS


def read_reply(
    access: Access, kind: str, shown: Shown, field: str, value: Any
) -> tuple[Outcome, list[Statement]]:
    allowed = KINDS[kind].fields | COMMON_FIELDS
    if field not in allowed:
        raise Refusal(f"A {kind} question takes one of: {', '.join(allowed)}.")
    if field not in COMMON_FIELDS:
        return Outcome.ANSWERED, KINDS[kind].statements(access, shown, field, value)
    if field == "unusable":
        _check_among(value, shown, "the question's images")
        marks = [Statement(claim=Claim.UNUSABLE, image_id=i) for i in shown if i in value]
        return Outcome.UNUSABLE, marks
    return Outcome.UNSURE if field == "unsure" else Outcome.SKIPPED, []


def _check_among(image_ids: list[int], shown: Shown, description: str) -> None:
    for image_id in image_ids:
        if image_id not in shown:
            raise Refusal(f"Image {image_id} is not one of {description}.")


def _one_subject(subjects: dict[int, str], one: int, other: int) -> bool:
    return "" != subjects[one] == subjects[other]
