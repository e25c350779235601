"""Cheap random questions, for when the model has none ready. Each costs a few index seeks."""

from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice
from random import Random
from typing import TypeVar

from annotator.asking.kinds import KINDS, Shown, Window
from annotator.core import sql
from annotator.images.models import ID_LIMIT
from annotator.knowledge.statements import IN_FORCE
from annotator.knowledge.usable import CANDIDATES, Candidate, usable_of
from annotator.projects.models import Project
from annotator.questions.models import Claim, Reason, key_for
from annotator.questions.queue import Draft

Row = TypeVar("Row")

WINDOW = 40
MAX_WINDOWS = 20
# The first few candidates nearly always do, and a short query is much the cheaper.
FIRST_TRIED = 4

_STANDING = f"SELECT image_id, other_id, claim FROM {IN_FORCE}"
_ABOUT = f"""{_STANDING} AND image_id IN (%s)
    UNION ALL {_STANDING} AND other_id IN (%s) AND claim = 'same'"""
# A question that expired unanswered may be asked again.
_ASKED = """SELECT key FROM questions_question q WHERE project_id = %s AND key IN (%s)
    AND (state <> 'closed' OR EXISTS (SELECT 1 FROM questions_answer WHERE question_id = q.id))"""


def window_from(start: int, between: Callable[[int, int], list[Row]], size: int) -> list[Row]:
    """`size` rows in id order, going round to the lowest ids where too few follow `start`."""
    window = between(start, ID_LIMIT)
    return window if len(window) >= size else (window + between(0, start))[:size]


class Fallback:
    def __init__(self, project: Project, rng: Random) -> None:
        self.project = project
        self.rng = rng
        self._holds_whole_pool = False
        # Kinds that a search has found no more of. A lease would search again for every question.
        self._used_up: set[str] = set()

    def draw(self, kind: str, reason: Reason = Reason.FALLBACK) -> Draft | None:
        if kind in self._used_up:
            return None
        for _ in range(MAX_WINDOWS):
            if shown := self._first_unasked(KINDS[kind].fallbacks(self._window, self.rng)):
                return Draft(kind, shown, reason)
            if self._holds_whole_pool:
                break
            del self._window
        self._used_up.add(kind)
        return None

    @cached_property
    def _window(self) -> Window:
        # Ids are random, so neighbours in id order are a random sample.
        images = window_from(self.rng.randrange(ID_LIMIT), self._images_between, WINDOW)
        self.rng.shuffle(images)
        self._holds_whole_pool = len(images) < WINDOW
        window = Window(usable_of(self.project, images), set(), set())
        for one, other, claim in sql.run(_ABOUT, list(window.subjects), list(window.subjects)):
            about = [one] if other is None else [one, other]
            window.asked.add(key_for(about))
            if claim in (Claim.SAME, Claim.ONE_OF):
                window.placed.update(about)
        return window

    def _images_between(self, start: int, end: int) -> list[Candidate]:
        query = f"{CANDIDATES} AND project_id = %s AND id >= %s AND id < %s ORDER BY id LIMIT %s"
        return sql.run(query, self.project.pk, start, end, WINDOW)

    def _first_unasked(self, candidates: Iterable[Shown]) -> Shown | None:
        asked = self._window.asked
        keyed = ((key, ids) for ids in candidates if (key := key_for(ids)) not in asked)
        for size in (FIRST_TRIED, None):
            batch = dict(islice(keyed, size))
            asked.update(key for (key,) in sql.run(_ASKED, self.project.pk, list(batch)))
            for key, shown in batch.items():
                if key not in asked:
                    asked.add(key)
                    return shown
        return None
