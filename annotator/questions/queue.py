"""Filling and emptying the queue. Rounds write to it; leases only read its front."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.core.prepared import prepared
from annotator.images.bulk import in_parts
from annotator.images.models import Image, ImageRole
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.questions.models import (
    Claim,
    Lane,
    Question,
    QuestionState,
    Reason,
    Rota,
    Statement,
    key_for,
)


class Draft(NamedTuple):
    kind: str
    image_ids: Sequence[int]
    reason: Reason
    suggestions: Sequence[int] = ()

    def question(self, project: Project, lane: Lane) -> Question:
        image_ids = [int(image_id) for image_id in self.image_ids]
        return Question(
            project=project,
            kind=self.kind,
            image_ids=image_ids,
            key=key_for(image_ids),
            suggestions=list(self.suggestions),
            reason=self.reason,
            lane=lane,
        )


def rota_of(project: Project) -> Rota:
    return (_rotas(project.pk) or Rota.objects.get_or_create(project=project))[0]


@prepared
def _rotas(project: int) -> QuerySet[Rota]:
    return Rota.objects.filter(project=project)


def add_questions(project: Project, lane: Lane, drafts: Iterable[Draft]) -> None:
    questions = (draft.question(project, lane) for draft in drafts)
    Question.objects.bulk_create(questions, batch_size=500)


def showable_images() -> QuerySet[Image]:
    """Pool images, of any project, that are neither excluded nor marked unusable."""
    marks = Statement.objects.filter(
        image=OuterRef("pk"), claim=Claim.UNUSABLE, overruled_by=None, answer__retracted_at=None
    )
    return Image.objects.filter(~Exists(marks), role=ImageRole.POOL, excluded=False)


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
    showable: set[int] = set()
    for part in in_parts({image_id for draft in drafts for image_id in draft.image_ids}):
        showable.update(showable_images().filter(pk__in=part).values_list("id", flat=True))
    return [
        draft
        for key, draft in keyed.items()
        if key not in asked and showable.issuperset(draft.image_ids)
    ]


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


def reopen_for_new_images(project: Project, new_images: bool, **signal: Any) -> None:
    """At once, so that they can be asked about before they are embedded."""
    if new_images:
        reopen(project)
