"""The questions that bring a project to its goal."""

from dataclasses import replace

import numpy as np

from training.constants import HELD_OUT_WAITS, NAMING_SHARE
from training.goal.mending import Mender
from training.planning import Asked, Question, plan
from training.planning.request import GRID_SIZE

SHORTEST_PLAN = 15


def mending_plan(
    mender: Mender, asked: Asked, count: int, rng: np.random.Generator
) -> list[Question]:
    """Up to `count` questions, or none once the check is the cheaper way on.

    The usual planner keeps the pool's unnamed images, as it also weighs what an answer teaches.
    """
    if not mender.steps_left:
        return []
    count = min(count, max(mender.steps_left, SHORTEST_PLAN))
    fit, rules, named = mender.survey.fit, mender.rules, mender.shown.named
    rows, survey = mender.order, mender.survey
    pooled = rows[rows < len(fit.pool)]
    # A held-out answer teaches nothing, so it waits while the model may yet mend that label.
    if survey.doubt[pooled].sum() > HELD_OUT_WAITS * (1 - mender.goal) * len(fit.pool):
        rows = rows[(rows < len(fit.pool)) | named[rows]]
    rows = rows[: count * (GRID_SIZE // 3 if rules.allows("grid") else 1)]
    outdone = survey.labels[rows] != survey.classes[rows, 0]
    beyond_planner = (rows >= len(fit.pool)) | named[rows] | (outdone & (survey.labels[rows] >= 0))
    naming = max(NAMING_SHARE, len(mender.unconfirmed) / mender.steps_left)
    unconfirmed = [row for row in mender.unconfirmed if row not in mender.shown.busy]
    names = [mender.name(row, "discovery") for row in unconfirmed[: round(naming * count)]]
    own = mender.questions(rows[beyond_planner].tolist(), rng)
    usual: list[Question] = []
    if not beyond_planner.all():
        busy = [*asked.busy, *np.flatnonzero(named[: len(fit.pool)]), *(q.images[0] for q in names)]
        wanted = max(count - len(own), 1)
        usual = plan(fit, rules, replace(asked, busy=busy), count=wanted, rng=rng).questions
        # Its own names for classes would repeat these.
        usual = [each for each in usual if not (names and each.reason == "discovery")]
        usual = usual or mender.questions(rows[~beyond_planner].tolist(), rng)
    return _interleaved(names, _interleaved(own, usual)[: count - len(names)])


def _interleaved(*parts: list[Question]) -> list[Question]:
    """Each part is spread evenly, in its own order."""
    placed = [((n + 0.5) / len(part), each) for part in parts for n, each in enumerate(part)]
    return [question for _, question in sorted(placed, key=lambda each: each[0])]
