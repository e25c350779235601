"""What a project with a goal does next: mend labels, check them, or rest."""

import numpy as np
from django.utils import timezone

from annotator.asking.plans import Plans
from annotator.images.models import import_is_running
from annotator.knowledge.certified import newest_certificate, unseal
from annotator.knowledge.models import Attempt, Certificate, GoalProgress, Outdated
from annotator.projects.models import Project
from annotator.questions.models import Lane, Reason, Stage
from annotator.questions.queue import Draft
from annotator.rounds.goal.certifying import advance, freeze, review
from annotator.rounds.goal.reading import WholeSet
from training.goal.check_questions import seconds_to_check
from training.goal.checking import Check
from training.goal.mending import Mender
from training.goal.plans import mending_plan
from training.planning import Asked

# With fewer, the beliefs have had too little to be calibrated by.
ANSWERS_TO_ESTIMATE = 30
# Answers wait while a plan is written, and late in the work a long one is mostly waste.
LONGEST_PLAN = 400
REASONS = {
    "recheck": Reason.RECHECK,
    "discovery": Reason.DISCOVERY,
    "random": Reason.RANDOM,
    "doubt": Reason.CLEANING,
}


class Steering:
    """Lives for one round."""

    def __init__(
        self, whole: WholeSet, asked: Asked, count: int, complete: bool, rng: np.random.Generator
    ) -> None:
        """`complete` says that every image is embedded."""
        self.whole, self.project = whole, whole.project
        self.asked, self.count, self.rng = asked, min(count, LONGEST_PLAN), rng
        self.complete = complete and not import_is_running(self.project)
        self.progress, _ = GoalProgress.objects.get_or_create(project=self.project)

    def plans(self) -> Plans | None:
        """None where the owner keeps going past the certificate, on the usual plan."""
        latest = self.project.certificates.last()
        if latest and latest.state == Attempt.CHECKING:
            if latest.is_top_up or latest.goal == self.project.label_goal:
                return self._checking(latest)
            drop_check(self.project)
        certificate = newest_certificate(self.project)
        if certificate:
            review(self.whole, certificate)
            if certificate.outdated == Outdated.GOAL:
                unseal(self.project)
        if self.progress.keep_going and not self.progress.check_wanted:
            self._note(0, 0, 0)
            return None
        if certificate and not certificate.outdated:
            return self._certified()
        return self._mending(latest)

    def _mending(self, latest: Certificate | None) -> Plans:
        mender, wanted = self.whole.mender(), self.progress.check_wanted
        questions = [] if wanted else mending_plan(mender, self.asked, self.count, self.rng)
        waiting = bool(mender.steps_left and self.whole.busy and not wanted)
        idle = (
            self.complete and not questions and not waiting and len(self.whole.to_label.image_ids)
        )
        if idle and (wanted or _may_try_again(latest, mender)):
            parent = latest if latest and latest.state == Attempt.PASSED else None
            return self._checking(freeze(self.whole, parent, last=not len(mender.order)))
        if idle:  # The failed check's corrections were too few, so mend what else is in doubt.
            questions = mender.questions(mender.order[: self.count].tolist(), self.rng)
        outlook = mender.outlook()
        self._note(
            outlook.answers, outlook.names, outlook.seconds, stalled=bool(idle) and not questions
        )
        drafts = [self.whole.draft(q, REASONS.get(q.reason, Reason.PLANNED)) for q in questions]
        return self._plans(Stage.LABELLING, {Lane.PLANNED: drafts})

    def _checking(self, certificate: Certificate) -> Plans:
        drafts, check = advance(self.whole, certificate, self.count, self.rng)
        if certificate.state == Attempt.CHECKING:
            self._note_check(check, certificate)
            return self._plans(Stage.CHECKING, {Lane.CHECKING: drafts})
        # The labels that are served have changed, and so has what the beliefs are worth.
        self.whole = self.whole.afresh()
        self.progress.refresh_from_db()
        return self.plans() or self._certified()

    def _certified(self) -> Plans:
        self._note(0, 0, 0)
        GoalProgress.objects.filter(project=self.project).update(check_wanted=False)
        return self._plans(Stage.CERTIFIED, {})

    def _plans(self, stage: Stage, lanes: dict[Lane, list[Draft]]) -> Plans:
        return Plans(lanes | {Lane.AUDIT: self.whole.audit_drafts()}, stage)

    def _note_check(self, check: Check, certificate: Certificate) -> None:
        left = max(check.sample_needed(certificate.foretold) - check.sample, 1)
        rules = self.whole.rules
        seconds, answers = seconds_to_check(rules, left / max(len(check.references), 1))
        names = len(check.doubted) * rules.allows("label")
        seconds = left * seconds + names * rules.price("label")
        self._note(left * answers + names, names if rules.comparisons else left + names, seconds)

    def _note(self, answers: float, names: float, seconds: float, stalled: bool = False) -> None:
        shown = self.whole.shown
        known = len(shown.pairs) + shown.named.sum() >= min(ANSWERS_TO_ESTIMATE, len(shown.named))
        figures = {
            "share_right": self.whole.survey.share_right,
            "answers_left": answers,
            "names_left": names,
            "seconds_left": seconds,
        }
        GoalProgress.objects.filter(project=self.project).update(
            **(figures if known else dict.fromkeys(figures)),
            name_seconds=self.whole.rules.price("label"),
            stalled=stalled,
        )


def _may_try_again(latest: Certificate | None, mender: Mender) -> bool:
    """After a failure something must be new, or people would be paid for checks without end."""
    if latest is None or latest.state in (Attempt.PASSED, Attempt.DROPPED):
        return True
    if latest.state == Attempt.TOO_MANY_ERRORS and not latest.last and not len(mender.order):
        return True
    if latest.state == Attempt.TOO_MANY_ERRORS and mender.goal < latest.goal:
        return True
    project = latest.project
    newer = project.answers.filter(id__gt=latest.last_answer_id)
    decided = project.decisions.filter(created_at__gt=latest.ended_at)
    mended = newer.exclude(reason__in=[Reason.CERTIFICATE, Reason.AUDIT])
    return decided.exists() or (latest.state != Attempt.CARELESS and mended.exists())


def drop_check(project: Project) -> None:
    """Its share of the risk stays spent."""
    checking = project.certificates.filter(state=Attempt.CHECKING)
    if checking.update(state=Attempt.DROPPED, ended_at=timezone.now()):
        unseal(project)
