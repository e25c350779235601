"""Where a project stands with its goal for the labels, in figures and in one sentence."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from annotator.knowledge.certified import newest_certificate, why_outdated
from annotator.knowledge.models import Attempt, Certificate, GoalProgress, Outdated
from annotator.projects.classes import count_classes
from annotator.projects.models import Labellers, Project, QuestionKind, Role
from annotator.questions.models import Lane, QuestionState, Stage
from annotator.reports.wording import at_least, counted, duration, rough_money, roughly
from training.goal.bounds import CONFIDENCE

RECORD_FIELDS = (
    *("accuracy_low", "label_count", "sample", "errors", "corrected"),
    *("decoys", "decoys_missed", "checker_count", "attempt"),
)


def record_of(certificate: Certificate | None) -> dict[str, Any]:
    passed = certificate is not None and certificate.state == Attempt.PASSED
    return {
        "confidence": CONFIDENCE,
        **{name: getattr(certificate, name, None) for name in RECORD_FIELDS},
        "certified_at": certificate.ended_at if certificate and passed else None,
    }


@dataclass
class Goal:
    project: Project

    @cached_property
    def progress(self) -> GoalProgress:
        found = GoalProgress.objects.filter(project=self.project).first()
        return found if found and self.project.has_goal else GoalProgress()

    @cached_property
    def attempts(self) -> list[Certificate]:
        """The newest few, newest first."""
        return list(self.project.certificates.order_by("-id")[:20])

    @cached_property
    def certificate(self) -> Certificate | None:
        return newest_certificate(self.project) if self.project.has_goal else None

    @cached_property
    def outdated(self) -> Outdated | None:
        return why_outdated(self.certificate) if self.certificate else None

    @property
    def check(self) -> Certificate | None:
        """The one under way."""
        under_way = [each for each in self.attempts if each.state == Attempt.CHECKING]
        return under_way[0] if under_way and self.project.has_goal else None

    @property
    def failure(self) -> Certificate | None:
        """The last attempt, if it failed."""
        failed = (Attempt.TOO_MANY_ERRORS, Attempt.CARELESS)
        return next((each for each in self.attempts[:1] if each.state in failed), None)

    @property
    def state(self) -> Stage:
        if self.check:
            return Stage.CHECKING
        return Stage.CERTIFIED if self.certificate and not self.outdated else Stage.LABELLING

    @property
    def target(self) -> str:
        return f"{(self.project.label_goal or 0) * 100:g}%"

    @property
    def cost_left(self) -> float | None:
        """At annotators' prices. None where a kind that remains has no price."""
        project, progress = self.project, self.progress
        if progress.answers_left is None or progress.seconds_left is None:
            return None
        names = min(progress.names_left or 0, progress.answers_left)
        naming = min(names * progress.name_seconds, progress.seconds_left)
        comparison = QuestionKind.GRID if QuestionKind.GRID in project.question_kinds else "pair"
        parts = [
            (QuestionKind.LABEL, names, naming),
            (comparison, progress.answers_left - names, progress.seconds_left - naming),
        ]
        total = 0.0
        for kind, count, seconds in parts:
            if count and (price := project.price_of(kind, seconds / count, Role.ANNOTATOR)) is None:
                return None
            total += count and count * (price or 0)
        return total

    @cached_property
    def names_for_reviewers(self) -> int:
        """Waiting questions that annotators may not be given."""
        project = self.project
        if not project.private and project.labellers != Labellers.REVIEWERS:
            return 0
        lanes = Lane.PLANNED, Lane.CHECKING
        waiting = project.questions.filter(state=QuestionState.WAITING, lane__in=lanes)
        return waiting.filter(kind=QuestionKind.LABEL).count()

    def sentence(self) -> str:
        if self.certificate and self.state == Stage.CERTIFIED:
            low, count = self.certificate.accuracy_low or 0, self.certificate.label_count
            if low == 1:
                return (
                    f"Certified: no wrong label among {count:,}, with {CONFIDENCE:.0%} confidence."
                )
            return (
                f"Certified: at least {at_least(low)} of the {counted(count, 'label')} are right, "
                f"with {CONFIDENCE:.0%} confidence."
            )
        if (share := self.progress.share_right) is None:
            if not self._can_name_classes():
                return (
                    f"The goal is {self.target} of the labels right, but comparisons alone name no "
                    "class. Allow label questions, or import a labelled example of each class."
                )
            return (
                f"The goal is {self.target} of the labels right. It is too early for an estimate."
            )
        figure = at_least(min(share, 0.999)) if share >= 0.95 else f"{share:.0%}"
        now = f"About {figure} of the labels are right"
        if self.progress.stalled:
            return f"{now}, but the check of {self.target} failed, and nothing is left to ask."
        if self.progress.keep_going or not self.progress.answers_left:
            return f"{now}."
        doing = "finishing the check of" if self.check else "proving"
        return f"{now}, and {doing} {self.target} takes about {self._remainder()}."

    def _can_name_classes(self) -> bool:
        project = self.project
        classes, examples = count_classes(project)
        asks = QuestionKind.LABEL in project.question_kinds
        return bool(examples or (asks and (classes or project.allow_new_classes)))

    def _remainder(self) -> str:
        progress, cost = self.progress, self.cost_left
        answers = counted(roughly(progress.answers_left or 0), "more answer")
        price = f" and {rough_money(cost, self.project.currency)}" if cost else ""
        return f"{answers}{',' if price else ' and'} {duration(progress.seconds_left)}{price}"

    def row(self) -> dict[str, Any]:
        """While a check is under way, the figures are those of its sample so far."""
        progress, answers = self.progress, self.progress.answers_left
        return {
            "state": self.state,
            "goal": self.project.label_goal,
            **record_of(self.check or self.certificate),
            "out_of_date": bool(self.outdated),
            "out_of_date_reason": self.outdated and self.outdated.label,
            "keep_going": progress.keep_going,
            "stalled": progress.stalled,
            "estimated_accuracy": progress.share_right,
            "answers_left": answers and math.ceil(answers),
            "seconds_left": progress.seconds_left,
            "cost_left": self.cost_left,
            "sentence": self.sentence() if self.project.has_goal else None,
        }
