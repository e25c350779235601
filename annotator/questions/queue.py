"""Filling and emptying the queue. Rounds write to it; leases only read its front."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q

from annotator.core import sql
from annotator.images.bulk import in_parts
from annotator.projects.models import Project, QuestionKind
from annotator.projects.revisions import lock_tally
from annotator.questions.models import Lane, Question, QuestionState, Reason, Rota, key_for

# Pool images, of any project, that are neither excluded nor marked unusable.
SHOWABLE = """SELECT id, subject FROM images_image i WHERE role = 'pool' AND NOT excluded
    AND NOT EXISTS (SELECT 1 FROM questions_statement JOIN questions_answer a ON a.id = answer_id
    WHERE image_id = i.id AND claim = 'unusable' AND overruled_by_id IS NULL
    AND retracted_at IS NULL)"""


class Draft(NamedTuple):
    kind: str
    image_ids: Sequence[int]
    reason: Reason
    suggestions: Sequence[int] = ()

    def question(self, project: Project, lane: Lane) -> Question:
        image_ids = [int(image_id) for image_id in self.image_ids]
        return Question(
            project=project,
            kind=QuestionKind(self.kind).value,
            image_ids=image_ids,
            key=key_for(image_ids),
            suggestions=list(self.suggestions),
            reason=self.reason,
            lane=lane,
        )


def rota_of(project: Project) -> Rota:
    found = sql.select(Rota, "project_id = %s", project.pk)
    return (found or Rota.objects.get_or_create(project=project))[0]


def add_questions(project: Project, lane: Lane, drafts: Iterable[Draft]) -> None:
    questions = (draft.question(project, lane) for draft in drafts)
    Question.objects.bulk_create(questions, batch_size=500)


def showable(image_ids: Iterable[int]) -> dict[int, str]:
    """The subject of each of these that is in the pool and fit to show."""
    query = f"{SHOWABLE} AND id IN (%s)"
    return dict(row for part in in_parts(set(image_ids)) for row in sql.run(query, list(part)))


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
    fit = set(showable(image_id for draft in drafts for image_id in draft.image_ids))
    return [d for key, d in keyed.items() if key not in asked and fit.issuperset(d.image_ids)]


def withdraw_questions_about(project: Project, image_ids: Iterable[int]) -> None:
    """Close the open questions that show these images. An answer on its way is still kept."""
    gone = set(image_ids)
    still_open = project.questions.filter(state__in=[QuestionState.WAITING, QuestionState.LEASED])
    for pk, shown in list(still_open.values_list("pk", "image_ids")):
        if gone.intersection(shown):
            Question.objects.filter(pk=pk).update(state=QuestionState.CLOSED)


def post_notice(project: Project, notice: str) -> None:
    Rota.objects.update_or_create(project=project, defaults={"notice": notice})


def reopen(project: Project) -> None:
    """New images have come, so a project that was settled has questions again."""
    Rota.objects.filter(project=project).update(settled=False)
