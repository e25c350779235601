"""Filling and emptying the queue. Rounds write to it; leases only read its front."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from django.db import transaction

from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.questions.models import Lane, Question, QuestionState, Reason, Rota, key_for


class Draft(NamedTuple):
    kind: str
    image_ids: Sequence[int]
    reason: Reason

    def question(self, project: Project, lane: Lane) -> Question:
        image_ids = [int(image_id) for image_id in self.image_ids]
        return Question(
            project=project,
            kind=self.kind,
            image_ids=image_ids,
            key=key_for(image_ids),
            reason=self.reason,
            lane=lane,
        )


def rota_of(project: Project) -> Rota:
    return Rota.objects.get_or_create(project=project)[0]


def add_questions(project: Project, lane: Lane, drafts: Iterable[Draft]) -> None:
    questions = (draft.question(project, lane) for draft in drafts)
    Question.objects.bulk_create(questions, batch_size=500)


@transaction.atomic
def replace_plan(project: Project, drafts: Sequence[Draft], settled: bool) -> None:
    """Swap the waiting planned questions for these, less any asked while the round ran."""
    lock_tally(project)
    waiting = project.questions.filter(state=QuestionState.WAITING, lane=Lane.PLANNED)
    # One that somebody once held may still get a late answer, so it is closed, not deleted.
    waiting.filter(turns__isnull=False).update(state=QuestionState.CLOSED)
    waiting.delete()
    keys = [key_for(list(draft.image_ids)) for draft in drafts]
    known = project.questions.filter(key__in=keys)
    held = set(known.exclude(state=QuestionState.CLOSED).values_list("key", flat=True))
    answered = known.filter(answers__isnull=False, answers__retracted_at=None)
    answered_keys = set(answered.values_list("key", flat=True))
    fresh = [
        draft
        for draft, key in zip(drafts, keys, strict=True)
        if key not in held and (key not in answered_keys or draft.reason == Reason.RECHECK)
    ]
    add_questions(project, Lane.PLANNED, fresh)
    Rota.objects.update_or_create(project=project, defaults={"planned": True, "settled": settled})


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
