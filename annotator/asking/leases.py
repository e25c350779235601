"""Handing questions to a person for a while, so that no two people get the same one."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from random import Random

from django.contrib.auth.models import User
from django.utils import timezone

from annotator.asking.dealing import Dealer
from annotator.asking.kinds import KINDS as QUESTION_KINDS
from annotator.asking.transactions import atomic_in_turn
from annotator.core import sql
from annotator.images.models import faulty_images, import_is_running
from annotator.jobs.kinds import KINDS, Queue
from annotator.jobs.models import UNFINISHED
from annotator.projects.access import Access
from annotator.projects.models import Project, QuestionKind, Tally
from annotator.projects.revisions import evidence_changed, lock_tally
from annotator.questions.budget import is_spent
from annotator.questions.models import Lane, Question, QuestionState, Reason, Turn
from annotator.questions.queue import rota_of

LEASE = timedelta(minutes=10)
LACKS_FILES = "Some images cannot be read, and are left out. The Import page tells an owner why."


class QueueState(StrEnum):
    OPEN = "open"
    NO_IMAGES = "no_images"
    IMPORTING = "importing"
    HELD_BY_OTHERS = "held_by_others"
    PLANNING = "planning"
    PAUSED = "paused"
    FINISHED = "finished"
    EXCLUDED = "excluded"


OUT_OF_QUESTIONS = (QueueState.HELD_BY_OTHERS, QueueState.PLANNING, QueueState.FINISHED)


@dataclass(frozen=True)
class Lease:
    questions: list[Question]
    revisions: dict[int, int]
    state: QueueState
    notice: str
    classes_revision: int
    payable: int = 0
    not_for_role: bool = False


def state_for(access: Access, money_spent: float) -> QueueState:
    """Open, or why this person is to answer nothing, not even what they hold."""
    query = "SELECT 1 FROM questions_excludedperson WHERE project_id = %s AND user_id = %s"
    if sql.run(query, access.project.pk, access.user.pk):
        return QueueState.EXCLUDED
    return QueueState.PAUSED if is_spent(access.project, money_spent) else QueueState.OPEN


@atomic_in_turn()
def lease(access: Access, count: int, rng: Random) -> Lease:
    """Top up what this person holds to `count` questions, and return them oldest first."""
    project = access.project
    tally = lock_tally(project)
    rota = rota_of(project)
    if (state := state_for(access, tally.money_spent)) != QueueState.OPEN:
        return Lease([], {}, state, rota.notice, tally.classes_revision)

    now = timezone.now()
    dealer = Dealer(access, rota, rng)
    held = _still_held(dealer, now)[:count]
    if ageing := [each.pk for each in held if _expires_before(each, now + LEASE / 2)]:
        Question.objects.filter(pk__in=ageing).update(lease_expires_at=now + LEASE)
    dealt: list[Question] = []
    while len(held) + len(dealt) < count and (question := dealer.deal()):
        hold(question, access.user.pk, rota.asked, now + LEASE)
        dealt.append(question)
    if dealt:
        sql.run(
            """UPDATE questions_rota SET asked = %s, label_credit = %s, audit_credit = %s
            WHERE project_id = %s""",
            *(rota.asked, rota.label_credit, rota.audit_credit, project.pk),
        )
    questions = held + dealt
    state = QueueState.OPEN if questions or not count else _why_none(dealer, tally)
    revisions = _give_turns(access, [question.pk for question in questions])
    payable = _count_payable(access, questions, tally.money_spent)
    lacks_files = state == QueueState.FINISHED and faulty_images(project).exists()
    notice = LACKS_FILES if lacks_files else rota.notice
    # No state of its own, as programs wait for `finished`.
    not_for_role = not dealer.kinds and state in OUT_OF_QUESTIONS
    return Lease(questions, revisions, state, notice, tally.classes_revision, payable, not_for_role)


def _count_payable(access: Access, questions: list[Question], money_spent: float) -> int:
    """How many can be answered before the budget is spent, at the usual pace."""
    for count, question in enumerate(questions):
        if is_spent(access.project, money_spent):
            return count
        seconds = QUESTION_KINDS[question.kind].usual_seconds
        money_spent += access.project.price_of(question.kind, seconds, access.role) or 0
    return len(questions)


def hold(question: Question, user: int, turn: int, until: datetime) -> None:
    """Lease a question, saving it if it is new."""
    question.state, question.holder_id = QuestionState.LEASED, user
    question.turn, question.lease_expires_at = turn, until
    if question.pk is None:
        sql.insert([question])
    else:
        sql.run(
            """UPDATE questions_question SET state = 'leased', holder_id = %s, turn = %s,
            lease_expires_at = %s WHERE id = %s""",
            *(user, turn, until, question.pk),
        )


def _give_turns(access: Access, questions: list[int]) -> dict[int, int]:
    """Let the person answer these, and return the highest revision that they have sent for each."""
    query = "SELECT question_id, revision FROM questions_turn WHERE question_id IN (%s)"
    sent = dict(sql.run(f"{query} AND user_id = %s", questions, access.user.pk))
    sql.insert([Turn(question_id=pk, user_id=access.user.pk) for pk in questions if pk not in sent])
    return {pk: sent.get(pk) or 0 for pk in questions}


def _expires_before(question: Question, moment: datetime) -> bool:
    return question.lease_expires_at is None or question.lease_expires_at < moment


def _still_held(dealer: Dealer, now: datetime) -> list[Question]:
    """The person's questions. Others' expired ones, and any they may no longer have, go back."""
    user = dealer.access.user
    held = []
    leased = "project_id = %s AND state = 'leased' AND (holder_id = %s OR lease_expires_at < %s)"
    for question in sql.select(Question, leased, dealer.project.pk, user.pk, now):
        if question.holder_id == user.pk and _may_keep(dealer, question):
            held.append(question)
        else:
            release(question)
            # The goal's plan left its images out, and this question will not bring a round about.
            if dealer.project.has_goal and question.lane in (Lane.PERSONAL, Lane.VALIDATION):
                evidence_changed.send(Project, project=dealer.project)
    return sorted(held, key=lambda question: (question.turn, question.pk))


def _may_keep(dealer: Dealer, question: Question) -> bool:
    if question.reason == Reason.AUDIT:
        return dealer.audits
    if question.kind == QuestionKind.PAIR and question.lane == Lane.REQUESTED:
        return True
    return question.kind in dealer.kinds


def release(question: Question) -> None:
    # One that was made for its holder, or that another holder has answered, is not passed on.
    spent = question.lane == Lane.PERSONAL or question.answers.live().exists()
    state = QuestionState.CLOSED if spent else QuestionState.WAITING
    Question.objects.filter(pk=question.pk).update(state=state, holder=None, lease_expires_at=None)


def release_all(project: Project, holder: User) -> None:
    for question in project.questions.filter(state=QuestionState.LEASED, holder=holder):
        release(question)


def _why_none(dealer: Dealer, tally: Tally) -> QueueState:
    access, rota = dealer.access, dealer.rota
    if import_is_running(access.project):
        return QueueState.IMPORTING
    if not tally.image_count:
        return QueueState.NO_IMAGES
    if access.project.questions.filter(state=QuestionState.LEASED).exists():
        return QueueState.HELD_BY_OTHERS
    # The plan is older than some answer, decision or setting, which may raise new questions.
    quick = [kind.name for kind in KINDS.values() if kind.queue == Queue.QUICK]
    if rota.planned and access.project.jobs.filter(kind__in=quick, state__in=UNFINISHED).exists():
        return QueueState.PLANNING
    return QueueState.FINISHED
