"""Everything that the dashboard knows about a project, each part worked out when first needed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.accounts.simulated import SIMULATED_USERNAME
from annotator.image_imports.job_kinds import IMPORT
from annotator.jobs.models import JobState
from annotator.projects.models import Measure, Project, QuestionKind, Tally
from annotator.questions.budget import is_spent
from annotator.questions.models import Rota
from annotator.reports.answer_log import Purpose
from annotator.reports.audit import Audit, load_audit
from annotator.reports.comparison import (
    Axis,
    Comparison,
    Strategy,
    load_comparison,
)
from annotator.reports.curve import Point, curve_points, point_of
from annotator.reports.goal import Goal
from annotator.reports.outside import OutsideSet, load_outside_set
from annotator.reports.scoring import NOT_PREDICTED, predicted_classes
from annotator.reports.spending import Ledger
from annotator.rounds.features import reading_body
from annotator.rounds.job_kinds import EMBEDDING
from annotator.rounds.models import ModelVersion
from training.evaluation.forecast import Forecast, fit_forecast, spread_rows
from training.evaluation.intervals import Estimate

# Gaps under this, or under about one standard error, are called a tie.
SMALLEST_GAP = 0.02
MIN_COMPARISONS = 30


@dataclass(frozen=True)
class Verdict:
    """The project against the best way of using labels alone, at the last cost both reach."""

    point: Point
    axis: Axis
    ours: Estimate
    strategy: Strategy
    theirs: float

    @property
    def outcome(self) -> str:
        gap = self.ours.value - self.theirs
        if abs(gap) < max(SMALLEST_GAP, self.ours.margin / 2):
            return "level"
        return "better" if gap > 0 else "worse"


@dataclass
class Report:
    project: Project

    @cached_property
    def tally(self) -> Tally:
        return Tally.objects.get(project=self.project)

    @cached_property
    def rota(self) -> Rota:
        return Rota.objects.filter(project=self.project).first() or Rota()

    @cached_property
    def goal(self) -> Goal:
        return Goal(self.project)

    @cached_property
    def audit(self) -> Audit:
        return load_audit(self.project)

    @cached_property
    def outside(self) -> OutsideSet:
        return load_outside_set(self.project)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.project)

    @cached_property
    def points(self) -> list[Point]:
        return curve_points(self.project, self.audit, self.ledger, self.outside)

    @cached_property
    def comparison(self) -> Comparison:
        return load_comparison(self.project, self.audit, self.ledger)

    def point_of(self, version: ModelVersion) -> Point:
        return point_of(version, self.audit, self.ledger, self.outside)

    @property
    def importing(self) -> bool:
        """Whether images are still being read or embedded."""
        arriving = self.project.jobs.filter(kind__in=[IMPORT.name, EMBEDDING.name])
        return arriving.filter(state=JobState.RUNNING).exists()

    @property
    def balanced(self) -> bool:
        return self.project.lead_measure == Measure.BALANCED

    @property
    def newest(self) -> Point | None:
        return self.points[-1] if self.points else None

    @cached_property
    def reads_names(self) -> bool:
        """Whether the newest model had the class names to go on."""
        reader = self.newest and reading_body(self.newest.version.body)
        return bool(reader and reader.phrases.exists())

    @cached_property
    def excluded_names(self) -> list[str]:
        return sorted(self.project.excluded_people.values_list("user__username", flat=True))

    @property
    def from_names_alone(self) -> bool:
        return bool(self.newest and not self.newest.version.answer_count and self.reads_names)

    @property
    def leading(self) -> Estimate | None:
        """The newest model's score on the measure that the owner chose."""
        score = self.newest and self.newest.score
        return score.measured(self.balanced) if score else None

    @property
    def leading_on_test(self) -> Estimate | None:
        score = self.newest and self.newest.test_score
        return score.measured(self.balanced) if score else None

    @property
    def baseline(self) -> float | None:
        return self.audit.sample.baseline(self.balanced) if len(self.audit) else None

    @cached_property
    def simulated_count(self) -> int:
        simulated = self.project.answers.live().filter(author__username=SIMULATED_USERNAME)
        # More may have come since the tally was read.
        return min(simulated.count(), self.tally.answer_count)

    @property
    def budget_left(self) -> float | None:
        budget = self.project.budget
        if budget is None:
            return None
        spent = self.tally.money_spent
        return 0 if is_spent(self.project, spent) else budget - spent

    @property
    def cost_per_second(self) -> float | None:
        ledger = self.ledger
        priced = ~np.isnan(ledger.costs)
        seconds = ledger.answers["seconds"].sum()
        return float(ledger.costs.sum() / seconds) if seconds and priced.all() else None

    @cached_property
    def forecast(self) -> Forecast | None:
        """Of accuracy against annotator time, from the versions that are scored alike."""
        if not (self.newest and self.newest.score):
            return None
        # An import raises accuracy in no time, which says nothing about what time buys.
        imports = [each.last_id for each in self.ledger.untimed if each.purpose == Purpose.IMPORTED]
        since, count = max(imports, default=0), self.newest.score.count
        points = [
            point
            for point in self.points
            if point.score and point.score.count == count and point.version.last_answer_id >= since
        ]
        seconds = np.array([point.spent.seconds for point in points])
        if not len(rows := spread_rows(seconds)):
            return None
        predicted = np.stack([predicted_classes(points[row].version, self.audit) for row in rows])
        seen = (predicted != NOT_PREDICTED).all(axis=0)
        sample = self.audit.sample.take(seen)
        return fit_forecast(
            seconds[rows], predicted[:, seen] == sample.actual, sample, self.balanced
        )

    @cached_property
    def verdict(self) -> Verdict | None:
        """None unless comparisons did the teaching, and all of them have a known cost."""
        kinds = (QuestionKind.PAIR, QuestionKind.GRID)
        if sum(map(self.ledger.taught_with, kinds)) < MIN_COMPARISONS:
            return None
        if any(group.kind in kinds for group in self.ledger.untimed):
            return None
        axis = Axis.COST if self.cost_per_second else Axis.SECONDS
        for point in reversed(self.points):
            rivals = self.comparison.at(point, axis, self.balanced)
            known = [(value, name) for name, value in rivals.items() if value is not None]
            if point.score and known:
                theirs, name = max(known)
                ours = point.score.measured(self.balanced)
                return Verdict(point, axis, ours, Strategy(name), theirs)
        return None
