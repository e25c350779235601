"""Filling and emptying the queue. Rounds write to it; leases only read its front."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotator.core import sql
from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import Lane, Question, QuestionState, Reason, Rota, key_for


class Draft(NamedTuple):
    kind: str
    image_ids: Sequence[int]
    reason: Reason
    suggestions: Sequence[int] = ()
    companions: Sequence[list[int]] = ()
    first_opinion_by: int | None = None

    def question(self, project: Project, lane: Lane) -> Question:
        image_ids = [int(image_id) for image_id in self.image_ids]
        return Question(
            project=project,
            kind=QuestionKind(self.kind).value,
            image_ids=image_ids,
            key=key_for(image_ids),
            suggestions=list(self.suggestions),
            companions=list(self.companions),
            reason=self.reason,
            lane=lane,
            first_opinion_by=self.first_opinion_by,
        )


def rota_of(project: Project) -> Rota:
    found = sql.select(Rota, "project_id = %s", project.pk)
    return (found or Rota.objects.get_or_create(project=project))[0]


def add_questions(project: Project, lane: Lane, drafts: Iterable[Draft]) -> None:
    questions = (draft.question(project, lane) for draft in drafts)
    Question.objects.bulk_create(questions, batch_size=500)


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
