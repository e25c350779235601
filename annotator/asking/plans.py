"""Putting a round's plan in the queue."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from annotator.knowledge.usable import showable
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.questions.models import (
    LEADING_REASONS,
    Lane,
    QuestionState,
    Reason,
    Rota,
    Stage,
    key_for,
)
from annotator.questions.queue import Draft, add_questions, rota_of

HELD_OUT_TOO = (*LEADING_REASONS, Reason.VALIDATION, Reason.AUDIT)
STILL_OPEN = (QuestionState.WAITING, QuestionState.LEASED)
GOAL_LANES = (Lane.AUDIT, Lane.CHECKING)
# The lanes whose questions a stage makes pointless, even those that people hold.
OVER = {
    "": GOAL_LANES,
    Stage.BEYOND: GOAL_LANES,
    Stage.LABELLING: (Lane.CHECKING,),
    Stage.CHECKING: (Lane.PLANNED, Lane.PERSONAL),
    Stage.CERTIFIED: (Lane.PLANNED, Lane.PERSONAL, Lane.CHECKING),
}


class Plans(NamedTuple):
    """For a project with a goal."""

    lanes: Mapping[Lane, Sequence[Draft]]
    stage: Stage


@transaction.atomic
def replace_plan(
    project: Project,
    drafts: Sequence[Draft],
    settled: bool,
    last_answer_id: int = 0,
    stage: str = "",
) -> None:
    """Swap the waiting planned questions for these, which know the answers up to that one."""
    lock_tally(project)
    _replace(project, Lane.PLANNED, drafts, last_answer_id)
    _enter(project, stage, settled)


@transaction.atomic
def replace_goal_plans(project: Project, plans: Plans, last_answer_id: int) -> None:
    lock_tally(project)
    _enter(project, plans.stage, settled=plans.stage != Stage.LABELLING)
    for lane in (Lane.PLANNED, *GOAL_LANES):
        _replace(project, lane, plans.lanes.get(lane, ()), last_answer_id)


def _replace(project: Project, lane: Lane, drafts: Sequence[Draft], last_answer_id: int) -> None:
    waiting = project.questions.filter(state=QuestionState.WAITING, lane=lane)
    # One that somebody once held may still get a late answer, so it is closed, not deleted.
    waiting.filter(turns__isnull=False).update(state=QuestionState.CLOSED)
    waiting.delete()
    add_questions(project, lane, still_wanted(project, drafts, last_answer_id))


def _enter(project: Project, stage: str, settled: bool) -> None:
    if rota_of(project).stage != stage:
        over = project.questions.filter(state__in=STILL_OPEN, lane__in=OVER[stage])
        over.update(state=QuestionState.CLOSED)
    Rota.objects.filter(project=project).update(planned=True, settled=settled, stage=stage)


def still_wanted(project: Project, drafts: Sequence[Draft], last_answer_id: int) -> list[Draft]:
    """Less those asked, or whose images were taken away, while the round ran.

    An older answer is no bar: the planner asks again only where that answer has stopped counting.
    """
    keyed = {key_for(list(draft.image_ids)): draft for draft in drafts}
    answered = Q(answers__id__gt=last_answer_id, answers__retracted_at=None)
    # These lanes are dealt only now and then, so a twin that waits there must hold nothing up.
    idle = Q(state=QuestionState.WAITING, lane__in=[Lane.VALIDATION, Lane.AUDIT])
    still_open = Q(state__in=STILL_OPEN) & ~idle
    known = project.questions.filter(answered | still_open, key__in=list(keyed))
    asked = set(known.values_list("key", flat=True))
    fit: dict[bool, set[int]] = {}
    for held_out in (False, True):
        shown = (pk for d in drafts if (d.reason in HELD_OUT_TOO) == held_out for pk in d.image_ids)
        fit[held_out] = set(showable(project, shown, held_out))
    fresh = [draft for key, draft in keyed.items() if key not in asked]
    return [
        draft for draft in fresh if fit[draft.reason in HELD_OUT_TOO].issuperset(draft.image_ids)
    ]
