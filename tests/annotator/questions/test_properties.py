"""Whatever people do and in whatever order it arrives, leases and undo keep their promises."""

from collections import Counter
from datetime import timedelta
from random import Random

from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotator.asking.answering import give_answer, undo_answer
from annotator.asking.leases import lease
from annotator.asking.plans import replace_plan
from annotator.projects.access import Access
from annotator.projects.models import Role, Tally
from annotator.questions.models import Lane, Reason
from annotator.questions.queue import Draft, add_questions
from tests.factories import make_images

seeded = settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
ACTS = ["lease", "lease", "answer", "answer", "skip", "undo", "expire", "replan"]
STEPS = st.lists(st.tuples(st.sampled_from(ACTS), st.integers(0, 1), st.integers(0, 5)), min_size=8)


def said(project):
    live = project.statements.filter(answer__retracted_at=None)
    rows = live.values_list("answer__question", "answer__author", "claim")
    return Counter((question, author, claim == "same") for question, author, claim in rows)


class Office:
    """Two people at one project, beside a plain record of what should be so."""

    def __init__(self, project, people, drafts):
        self.project, self.drafts, self.rng = project, drafts, Random(0)
        self.people = [Access(project, person, Role.ANNOTATOR) for person in people]
        self.holding = [set(), set()]
        self.seen = [[], []]
        self.answers = {}

    def lease(self, who, count):
        questions = lease(self.people[who], count, self.rng).questions
        ids = [question.pk for question in questions]
        assert len(set(ids)) == len(ids) <= count
        assert not self.holding[1 - who] & set(ids), "leased to two people at once"
        assert not any((pk, who) in self.answers for pk in ids), "asked again once answered"
        assert len(ids) >= min(count, len(self.holding[who])), "lost what they held"
        self.holding[who] |= set(ids)
        self.seen[who] += [each for each in questions if each not in self.seen[who]]

    def _reply(self, who, number, field, value):
        if self.seen[who]:
            question = self.seen[who][number % len(self.seen[who])]
            give_answer(self.people[who], question, field, value, seconds=1)
            self.answers.pop((question.pk, who), None)
            for held in self.holding:
                held.discard(question.pk)
            return question
        return None

    def answer(self, who, number):
        if question := self._reply(who, number, "same", number < 3):
            self.answers[question.pk, who] = number < 3

    def skip(self, who, number):
        self._reply(who, number, "skip", True)

    def undo(self, who, number):
        mine = [question for question in self.seen[who] if (question.pk, who) in self.answers]
        if mine:
            question = mine[number % len(mine)]
            undo_answer(self.people[who], question)
            del self.answers[question.pk, who]
            self.holding[1 - who].discard(question.pk)
            self.holding[who].add(question.pk)
            assert question in lease(self.people[who], len(self.holding[who]), self.rng).questions

    def expire(self, who, number):
        held = self.project.questions.filter(holder=self.people[who].user)
        held.update(lease_expires_at=timezone.now() - timedelta(seconds=1))
        self.holding[who].clear()

    def replan(self, who, number):
        replace_plan(self.project, self.drafts[number : number + 4], settled=False)

    def check(self):
        users = [access.user.pk for access in self.people]
        expected = [(pk, users[who], same) for (pk, who), same in self.answers.items()]
        assert said(self.project) == Counter(expected)
        tally = Tally.objects.get(project=self.project)
        assert tally.answer_count == len(expected)
        assert tally.seconds_spent == self.project.answers.count()


def test_leases_are_exclusive_and_each_answer_counts_once(project, owner, annotator):
    project.question_kinds, project.check_share = ["pair"], 0
    ids = [image.pk for image in make_images(project, 30)]
    drafts = [Draft("pair", ids[at : at + 2], Reason.PLANNED) for at in range(0, 20, 2)]
    add_questions(project, Lane.REQUESTED, [Draft("pair", ids[-2:], Reason.REQUESTED)])

    @seeded
    @given(STEPS)
    def work(steps):
        with transaction.atomic():
            office = Office(project, [owner, annotator], drafts)
            for act, who, number in steps:
                getattr(office, act)(who, number)
                office.check()
            transaction.set_rollback(True)

    work()


def test_the_highest_revision_wins_however_requests_are_repeated_and_reordered(project, owner):
    project.question_kinds = ["pair"]
    make_images(project, 4)
    access = Access(project, owner, Role.OWNER)
    [question] = lease(access, 1, Random(0)).questions

    @seeded
    @given(st.lists(st.sampled_from([True, False, None]), min_size=1, max_size=5), st.data())
    def deliver(replies, data):
        with transaction.atomic():
            for revision, same in data.draw(st.permutations([*enumerate(replies, 1)] * 2)):
                if same is None:
                    undo_answer(access, question, revision)
                else:
                    give_answer(access, question, "same", same, 1, revision)
            standing = [] if replies[-1] is None else [(question.pk, owner.pk, replies[-1])]
            assert said(project) == Counter(standing)
            assert Tally.objects.get(project=project).answer_count == len(standing)
            transaction.set_rollback(True)

    deliver()
