"""Giving and undoing an answer. Both are safe to repeat, and safe to receive out of order."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.asking.leases import LEASE, hold, release, revisions_of
from annotator.core.prepared import Change, prepared, prepared_update
from annotator.projects.access import Access
from annotator.projects.revisions import lock_tally
from annotator.questions.models import (
    Answer,
    Lane,
    Outcome,
    Question,
    QuestionState,
    Statement,
    Turn,
)
from annotator.questions.queue import withdraw_questions_about
from annotator.questions.recording import record_answers, retract
from annotator.questions.replies import read_reply
from annotator.questions.transactions import atomic_in_turn

# Nobody looks at one question for longer, so the rest was a break.
MAX_SECONDS = 120


@atomic_in_turn()
def give_answer(
    access: Access,
    question: Question,
    field: str,
    value: Any,
    seconds: float,
    revision: int | None = None,
) -> None:
    """Record a reply, such as `same=True`. A different one replaces the person's earlier answer."""
    project = access.project
    if not _take_turn(access, question, revision):
        return
    outcome, statements = read_reply(access, question, field, value)
    earlier = _live_answer(access, question)
    if earlier and earlier.outcome == outcome and _say_the_same(earlier, statements):
        return
    seconds = min(seconds, MAX_SECONDS)
    answer = Answer(
        question=question,
        kind=question.kind,
        reason=question.reason,
        outcome=outcome,
        author=access.user,
        author_role=access.role,
        seconds=seconds,
        cost=project.price_of(question.kind, seconds, access.role),
    )
    if earlier:
        retract(earlier, replaced_by=statements)
    record_answers(project, [(answer, statements)])
    if outcome == Outcome.SKIPPED and question.lane == Lane.REQUESTED:
        release(question)
    else:
        _close(question.pk)
    if outcome == Outcome.UNUSABLE:
        withdraw_questions_about(project, [statement.image_id for statement in statements])


@atomic_in_turn()
def undo_answer(access: Access, question: Question, revision: int | None = None) -> None:
    """Retract the person's answer, and put the question first among those that they hold."""
    if _take_turn(access, question, revision) and (answer := _live_answer(access, question)):
        retract(answer)
        hold(question.pk, access.user.pk, 0, timezone.now() + LEASE)


def _take_turn(access: Access, question: Question, revision: int | None) -> bool:
    """False for a request that a later one has overtaken."""
    lock_tally(access.project)
    revisions = dict(revisions_of(access.user.pk, [question.pk]))
    if not revisions:
        raise Http404("This question was not leased to you.")
    if revision is None:
        return True
    if (latest := revisions[question.pk]) is not None and revision <= latest:
        return False
    _revise(access.user.pk, question.pk, revision)
    return True


@prepared_update
def _revise(user: int, question: int, revision: int) -> Change:
    return Turn.objects.filter(user=user, question=question), {"revision": revision}


@prepared_update
def _close(question: int) -> Change:
    return Question.objects.filter(pk=question), {"state": QuestionState.CLOSED}


def _live_answer(access: Access, question: Question) -> Answer | None:
    return next(iter(_live_answers(access.user.pk, question.pk)), None)


@prepared
def _live_answers(user: int, question: int) -> QuerySet[Answer]:
    return Answer.objects.filter(author=user, question=question, retracted_at=None)


def _say_the_same(answer: Answer, statements: list[Statement]) -> bool:
    def content(said: Iterable[Statement]) -> set[tuple[Any, ...]]:
        return {(str(s.claim), s.image_id, s.other_id, *s.class_ids) for s in said}

    return content(answer.statements.all()) == content(statements)
