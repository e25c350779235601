"""Giving and undoing an answer. Both are safe to repeat, and safe to receive out of order."""

from collections.abc import Iterable
from typing import Any

from django.http import Http404
from django.utils import timezone

from annotator.asking.kinds import read_reply
from annotator.asking.leases import LEASE, hold, release
from annotator.asking.transactions import atomic_in_turn
from annotator.core import sql
from annotator.projects.access import Access
from annotator.projects.revisions import lock_tally
from annotator.questions.models import Answer, Lane, Outcome, Question, Statement
from annotator.questions.queue import withdraw_questions_about
from annotator.questions.recording import record_answers, retract

# Nobody looks at one question for longer, so the rest was a break.
MAX_SECONDS = 120
_TURN = """SELECT t.id, revision, a.id FROM questions_turn t LEFT JOIN questions_answer a
    ON a.question_id = t.question_id AND author_id = user_id AND retracted_at IS NULL
    WHERE t.question_id = %s AND user_id = %s"""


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
    in_turn, earlier = _take_turn(access, question, revision)
    if not in_turn:
        return
    outcome, statements = read_reply(access, question.kind, question.image_ids, field, value)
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
        sql.run("UPDATE questions_question SET state = 'closed' WHERE id = %s", question.pk)
    if outcome == Outcome.UNUSABLE:
        withdraw_questions_about(project, [statement.image_id for statement in statements])


@atomic_in_turn()
def undo_answer(access: Access, question: Question, revision: int | None = None) -> None:
    """Retract the person's answer, and put the question first among those that they hold."""
    in_turn, answer = _take_turn(access, question, revision)
    if in_turn and answer:
        retract(answer)
        hold(question, access.user.pk, 0, timezone.now() + LEASE)


def _take_turn(
    access: Access, question: Question, revision: int | None
) -> tuple[bool, Answer | None]:
    """False for a request that a later one has overtaken, and the person's live answer."""
    lock_tally(access.project)
    turns = sql.run(_TURN, question.pk, access.user.pk)
    if not turns:
        raise Http404("This question was not leased to you.")
    ((turn, latest, answer),) = turns
    if revision is not None:
        if latest is not None and revision <= latest:
            return False, None
        sql.run("UPDATE questions_turn SET revision = %s WHERE id = %s", revision, turn)
    return True, sql.select(Answer, "id = %s", answer)[0] if answer else None


def _say_the_same(answer: Answer, statements: list[Statement]) -> bool:
    def content(said: Iterable[Statement]) -> set[tuple[Any, ...]]:
        return {(str(s.claim), s.image_id, s.other_id, *s.class_ids) for s in said}

    return content(answer.statements.all()) == content(statements)
