"""Putting a round's plan in the queue."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q

from annotator.knowledge.usable import showable
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.questions.models import LEADING_REASONS, Lane, QuestionState, Reason, Rota, key_for
from annotator.questions.queue import Draft, add_questions

HELD_OUT_TOO = (*LEADING_REASONS, Reason.VALIDATION)


@transaction.atomic
def replace_plan(
    project: Project, drafts: Sequence[Draft], settled: bool, last_answer_id: int = 0
) -> None:
    """Swap the waiting planned questions for these, which know the answers up to that one."""
    lock_tally(project)
    waiting = project.questions.filter(state=QuestionState.WAITING, lane=Lane.PLANNED)
    # One that somebody once held may still get a late answer, so it is closed, not deleted.
    waiting.filter(turns__isnull=False).update(state=QuestionState.CLOSED)
    waiting.delete()
    add_questions(project, Lane.PLANNED, still_wanted(project, drafts, last_answer_id))
    Rota.objects.update_or_create(project=project, defaults={"planned": True, "settled": settled})


def still_wanted(project: Project, drafts: Sequence[Draft], last_answer_id: int) -> list[Draft]:
    """Less those asked, or whose images were taken away, while the round ran.

    An older answer is no bar: the planner asks again only where that answer has stopped counting.
    """
    keyed = {key_for(list(draft.image_ids)): draft for draft in drafts}
    answered = Q(answers__id__gt=last_answer_id, answers__retracted_at=None)
    still_open = Q(state__in=[QuestionState.WAITING, QuestionState.LEASED])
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
