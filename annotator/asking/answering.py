"""Giving and undoing an answer. Both are safe to repeat, and safe to receive out of order."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db import transaction
from django.http import Http404
from django.utils import timezone

from annotator.asking.kinds import read_reply
from annotator.asking.leases import LEASE, QueueState, hold, release, state_for
from annotator.asking.transactions import atomic_in_turn
from annotator.core import sql
from annotator.core.errors import Refusal
from annotator.projects.access import Access
from annotator.projects.revisions import lock_tally
from annotator.questions.budget import is_spent, pays
from annotator.questions.models import Answer, Lane, Outcome, Question, Statement
from annotator.questions.queue import withdraw_questions_about
from annotator.questions.recording import record_answers, retract

# Nobody looks at one question for longer, so the rest was a break.
MAX_SECONDS = 120
_TURN = """SELECT t.id, revision, a.id FROM questions_turn t LEFT JOIN questions_answer a
    ON a.question_id = t.question_id AND author_id = user_id AND retracted_at IS NULL
    WHERE t.question_id = %s AND user_id = %s"""


class Receipt(NamedTuple):
    """What came of a request, and whether the person should go on."""

    state: QueueState
    unpaid: bool = False
    # The revision that it lost to, where what stands is not what it said.
    overtaken_by: int | None = None


@atomic_in_turn()
def give_answer(
    access: Access,
    question: Question,
    field: str,
    value: Any,
    seconds: float,
    revision: int | None = None,
) -> Receipt:
    """Record a reply, such as `same=True`. A different one replaces the person's earlier answer."""
    project = access.project
    spent = lock_tally(project).money_spent
    state = state_for(access, spent)
    overtaken_by, earlier = _take_turn(access, question, revision)
    if overtaken_by is not None:
        repeat = earlier is not None and _repeats(access, question, earlier, field, value)
        return Receipt(state, overtaken_by=None if repeat else overtaken_by)
    outcome, statements = read_reply(access, question.kind, question.image_ids, field, value)
    if earlier and _say_the_same(earlier, outcome, statements):
        return Receipt(state)
    seconds = min(seconds, MAX_SECONDS)
    price = project.price_of(question.kind, seconds, access.role)
    unpaid = bool(price) and not _is_paid(access, question, state, spent)
    answer = Answer(
        question=question,
        kind=question.kind,
        reason=question.reason,
        outcome=outcome,
        author=access.user,
        author_role=access.role,
        seconds=seconds,
        cost=0 if unpaid else price,
    )
    if earlier:
        retract(earlier, replaced_by=statements)
    record_answers(project, [(answer, statements)])
    if outcome == Outcome.SKIPPED and question.lane == Lane.REQUESTED:
        release(question)
    else:
        sql.run("UPDATE questions_question SET state = 'closed' WHERE id = %s", question.pk)
    if outcome == Outcome.UNUSABLE:
        withdraw_questions_about(project, [statement.image_id for statement in statements])
    if state == QueueState.OPEN and is_spent(project, spent + (answer.cost or 0)):
        state = QueueState.PAUSED
    return Receipt(state, unpaid)


@atomic_in_turn()
def undo_answer(access: Access, question: Question, revision: int | None = None) -> int | None:
    """Retract the person's answer, and put the question first among those that they hold.

    Returns the revision that it lost to, if an answer stands for that reason.
    """
    lock_tally(access.project)
    overtaken_by, answer = _take_turn(access, question, revision)
    if answer and overtaken_by is None:
        retract(answer)
        hold(question, access.user.pk, 0, timezone.now() + LEASE)
    return overtaken_by if answer else None


def _is_paid(access: Access, question: Question, state: QueueState, spent: float) -> bool:
    if state == QueueState.PAUSED:
        return not question.answers.filter(author=access.user).exists() and pays(access, spent)
    return state == QueueState.OPEN


def _take_turn(
    access: Access, question: Question, revision: int | None
) -> tuple[int | None, Answer | None]:
    """The revision that has overtaken this request, if any, and the person's live answer."""
    turns = sql.run(_TURN, question.pk, access.user.pk)
    if not turns:
        raise Http404("This question was not leased to you.")
    ((turn, latest, answer_id),) = turns
    answer = sql.select(Answer, "id = %s", answer_id)[0] if answer_id else None
    if revision is not None:
        if latest is not None and revision <= latest:
            return latest, answer
        sql.run("UPDATE questions_turn SET revision = %s WHERE id = %s", revision, turn)
    return None, answer


def _repeats(access: Access, question: Question, answer: Answer, field: str, value: Any) -> bool:
    """Whether a reply says what the answer does. Reading it may make a class, which is undone."""
    with transaction.atomic():
        try:
            said = read_reply(access, question.kind, question.image_ids, field, value)
            return _say_the_same(answer, *said)
        except Refusal:
            return False
        finally:
            transaction.set_rollback(True)


def _say_the_same(answer: Answer, outcome: Outcome, statements: list[Statement]) -> bool:
    def content(said: Iterable[Statement]) -> set[tuple[Any, ...]]:
        return {(str(s.claim), s.image_id, s.other_id, *s.class_ids) for s in said}

    return answer.outcome == outcome and content(answer.statements.all()) == content(statements)
