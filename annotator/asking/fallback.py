"""Cheap random questions, for when the model has none ready. Each costs a few index seeks."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import combinations, islice
from random import Random

from django.db.models import QuerySet

from annotator.core.prepared import Row, prepared
from annotator.images.models import ID_LIMIT, Image
from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import Claim, Question, QuestionState, Reason, Statement, key_for
from annotator.questions.queue import Draft, showable_images

WINDOW = 40
MAX_WINDOWS = 20
GRID_SIZE = 10
# The first few candidates nearly always do, and a short query is much the cheaper.
FIRST_TRIED = 4


def window_from(start: int, between: Callable[[int, int], list[Row]], size: int) -> list[Row]:
    """`size` rows in id order, going round to the lowest ids where too few follow `start`."""
    window = between(start, ID_LIMIT)
    return window if len(window) >= size else (window + between(0, start))[:size]


class Fallback:
    def __init__(self, project: Project, rng: Random) -> None:
        self.window = _Window(project, rng)

    def draw(self, kind: str, reason: Reason = Reason.FALLBACK) -> Draft | None:
        for _ in range(MAX_WINDOWS):
            if image_ids := self.window.draw(kind):
                return Draft(kind, image_ids, reason)
            if self.window.is_whole_pool:
                break
            self.window = _Window(self.window.project, self.window.rng)
        return None


class _Window:
    """A few pool images, and what has been asked about them."""

    def __init__(self, project: Project, rng: Random) -> None:
        self.project = project
        self.rng = rng

    def draw(self, kind: str) -> list[int] | None:
        if kind == QuestionKind.LABEL:
            unplaced_first = sorted(self._subjects, key=self._placed.__contains__)
            return self._first_unasked([[image_id] for image_id in unplaced_first])
        return self._first_unasked(self._pairs()) if kind == QuestionKind.PAIR else self._grid()

    @property
    def is_whole_pool(self) -> bool:
        return len(self._subjects) < WINDOW

    @cached_property
    def _subjects(self) -> dict[int, str]:
        # Ids are random, so neighbours in id order are a random sample.
        between = partial(_images_between, self.project.pk)
        window = window_from(self.rng.randrange(ID_LIMIT), between, WINDOW)
        self.rng.shuffle(window)
        return dict(window)

    @cached_property
    def _said(self) -> set[str]:
        """The keys of the window's images and pairs that some answer covers already."""
        return {key_for([one] if other is None else [one, other]) for one, other, _ in self._about}

    @cached_property
    def _about(self) -> list[tuple[int, int | None, str]]:
        return _statements_about(list(self._subjects))

    @cached_property
    def _placed(self) -> set[int]:
        """Images that have a name or a match, so that what is asked about them may be known."""
        first = {image for image, _, claim in self._about if claim in (Claim.SAME, Claim.ONE_OF)}
        return first.union(_matched_as_second(list(self._subjects)))

    def _first_unasked(self, candidates: Iterable[list[int]]) -> list[int] | None:
        keyed = ((key, ids) for ids in candidates if (key := key_for(ids)) not in self._said)
        for size in (FIRST_TRIED, None):
            batch = list(islice(keyed, size))
            self._said.update(_asked(self.project.pk, [key for key, _ in batch]))
            for key, image_ids in batch:
                if key not in self._said:
                    self._said.add(key)
                    return image_ids
        return None

    def _pairs(self) -> Iterator[list[int]]:
        """Every pair of the window: first some that share no image, last those of one subject."""
        window = list(self._subjects)
        disjoint = [window[start : start + 2] for start in range(0, len(window) - 1, 2)]
        disjoint.sort(key=self._placed.issuperset)
        yield from (pair for pair in disjoint if not self._share_a_subject(pair))
        rest = [self.rng.sample(pair, 2) for pair in combinations(window, 2)]
        self.rng.shuffle(rest)
        yield from sorted(rest, key=self._share_a_subject)

    def _share_a_subject(self, pair: list[int]) -> bool:
        return "" != self._subjects[pair[0]] == self._subjects[pair[1]]

    def _grid(self) -> list[int] | None:
        grids = []
        for reference in self._subjects:
            others = [each for each in self._subjects if each != reference]
            fresh = [each for each in others if key_for([reference, each]) not in self._said]
            if fresh:
                grids.append([reference, *self.rng.sample(fresh, min(len(fresh), GRID_SIZE - 1))])
        return self._first_unasked(grids)


@prepared
def _images_between(project: int, start: int, end: int) -> QuerySet[Image, tuple[int, str]]:
    pool = showable_images().filter(project=project, id__gte=start, id__lt=end)
    return pool.order_by("id").values_list("id", "subject")[:WINDOW]


@prepared
def _statements_about(images: list[int]) -> QuerySet[Statement, tuple[int, int | None, str]]:
    standing = Statement.objects.filter(image__id__in=images, answer__retracted_at=None)
    return standing.values_list("image", "other", "claim")


@prepared
def _matched_as_second(images: list[int]) -> QuerySet[Statement, int]:
    matches = Statement.objects.filter(claim=Claim.SAME, answer__retracted_at=None)
    return matches.filter(other__id__in=images).values_list("other", flat=True)


@prepared
def _asked(project: int, keys: list[str]) -> QuerySet[Question, str]:
    asked = Question.objects.filter(project=project, key__in=keys)
    # A question that expired unanswered may be asked again.
    return asked.exclude(state=QuestionState.CLOSED, answers=None).values_list("key", flat=True)
