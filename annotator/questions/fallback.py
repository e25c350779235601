"""Cheap random questions, for when the model has none ready. Each costs a few index seeks."""

from functools import cached_property
from itertools import combinations
from random import Random

from annotator.images.models import ID_LIMIT
from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import Claim, QuestionState, Reason, Statement, key_for
from annotator.questions.queue import Draft, showable_images

WINDOW = 40
MAX_WINDOWS = 20
GRID_SIZE = 10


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
        return self._first_unasked(self._pairs) if kind == QuestionKind.PAIR else self._grid()

    @property
    def is_whole_pool(self) -> bool:
        return len(self._subjects) < WINDOW

    @cached_property
    def _subjects(self) -> dict[int, str]:
        pool = showable_images().filter(project=self.project)
        rows = pool.order_by("id").values_list("id", "subject")
        # Ids are random, so neighbours in id order are a random sample.
        start = self.rng.randrange(ID_LIMIT)
        window = list(rows.filter(id__gte=start)[:WINDOW])
        if len(window) < WINDOW:
            window += rows.filter(id__lt=start)[: WINDOW - len(window)]
        self.rng.shuffle(window)
        return dict(window)

    @cached_property
    def _said(self) -> set[str]:
        """The keys of the window's images and pairs that some answer covers already."""
        window = list(self._subjects)
        statements = Statement.objects.filter(image_id__in=window, answer__retracted_at=None)
        rows = statements.values_list("image_id", "other_id")
        return {key_for([image] if other is None else [image, other]) for image, other in rows}

    @cached_property
    def _placed(self) -> set[int | None]:
        """Images that have a name or a match, so that what is asked about them may be known."""
        window = list(self._subjects)
        placing = Statement.objects.filter(
            claim__in=[Claim.SAME, Claim.ONE_OF], answer__retracted_at=None
        )
        return {
            *placing.filter(image_id__in=window).values_list("image_id", flat=True),
            *placing.filter(other_id__in=window).values_list("other_id", flat=True),
        }

    def _first_unasked(self, candidates: list[list[int]]) -> list[int] | None:
        keyed = [(key, ids) for ids in candidates if (key := key_for(ids)) not in self._said]
        # The first few nearly always do, and a short query is much the cheaper.
        for batch in (keyed[:4], keyed[4:]):
            asked = self.project.questions.filter(key__in=[key for key, _ in batch])
            # A question that expired unanswered may be asked again.
            live = asked.exclude(state=QuestionState.CLOSED, answers=None)
            self._said.update(live.values_list("key", flat=True))
            for key, image_ids in batch:
                if key not in self._said:
                    self._said.add(key)
                    return image_ids
        return None

    @cached_property
    def _pairs(self) -> list[list[int]]:
        """Every pair of the window: first some that share no image, last those of one subject."""
        window, subjects = list(self._subjects), self._subjects
        disjoint = [window[start : start + 2] for start in range(0, len(window) - 1, 2)]
        rest = [self.rng.sample(pair, 2) for pair in combinations(window, 2)]
        self.rng.shuffle(rest)
        disjoint.sort(key=self._placed.issuperset)
        return sorted(disjoint + rest, key=lambda ids: "" != subjects[ids[0]] == subjects[ids[1]])

    def _grid(self) -> list[int] | None:
        grids = []
        for reference in self._subjects:
            others = [each for each in self._subjects if each != reference]
            fresh = [each for each in others if key_for([reference, each]) not in self._said]
            if fresh:
                grids.append([reference, *self.rng.sample(fresh, min(len(fresh), GRID_SIZE - 1))])
        return self._first_unasked(grids)
