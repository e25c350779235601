"""Checks start by themselves, and the queue follows the files."""

from typing import Any

from django.db.models import Q
from django.dispatch import receiver

from annotator.image_imports.job_kinds import CHECK
from annotator.images.faults import faults_changed, faulty_ids
from annotator.images.models import ImageSource
from annotator.jobs.models import UNFINISHED
from annotator.jobs.queueing import enqueue
from annotator.jobs.recovery import swept
from annotator.knowledge.statements import excluded_ids
from annotator.projects.models import Project
from annotator.questions.models import Lane, QuestionState
from annotator.questions.queue import reopen, withdraw_questions_about


@receiver(swept)
def start_due_checks(queues: list[str], **signal: Any) -> None:
    if CHECK.queue not in queues:
        return
    wanted = Q(checked_at=None) | Q(watch_minutes__isnull=False) | ~Q(trouble="")
    for source in ImageSource.objects.filter(wanted).select_related("project"):
        checks = source.project.jobs.filter(kind=CHECK.name, state__in=UNFINISHED)
        if source.is_due() and not checks.exists():
            enqueue(CHECK, source.project)


@receiver(faults_changed)
def follow_files(project: Project, lost: set[int], found: set[int], **signal: Any) -> None:
    if lost:
        withdraw_questions_about(project, lost)
    if found:
        reopen(project)
        _ask_listed_pairs_again(project, found)


def _ask_listed_pairs_again(project: Project, found: set[int]) -> None:
    """A round plans its own questions anew, but nobody would bring back the owner's."""
    closed = project.questions.filter(lane=Lane.REQUESTED, state=QuestionState.CLOSED)
    unanswered = closed.exclude(answers__in=project.answers.live())
    hidden = {*faulty_ids(project), *excluded_ids(project).tolist()}
    for pk, shown in list(unanswered.values_list("pk", "image_ids")):
        if not found.isdisjoint(shown) and hidden.isdisjoint(shown):
            again = {"state": QuestionState.WAITING, "holder": None, "lease_expires_at": None}
            project.questions.filter(pk=pk).update(**again)
