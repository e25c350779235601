"""What the answers cost in time and money: in all, by purpose, by kind, and up to any answer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotator.projects.models import Project, QuestionKind, Role
from annotator.reports.answer_log import Purpose, load_answer_log

LAST_ID = 2**63 - 1
KINDS, ROLES = QuestionKind.values, [Role.ANNOTATOR, Role.REVIEWER]


@dataclass(frozen=True)
class Spent:
    count: int
    seconds: float
    # What is known of the cost. None when nothing is.
    cost: float | None
    # The part of `cost` for answers given before there was a price, at today's prices.
    estimated_cost: float = 0
    # Whether `cost` leaves no answer out.
    cost_complete: bool = False


@dataclass(frozen=True)
class PurposeCost:
    purpose: Purpose
    count: int
    seconds: float | None
    cost: float | None


@dataclass(frozen=True)
class KindCost:
    """Means over the questions of one kind that people answered on the annotation screen."""

    kind: str
    count: int
    seconds: float
    cost: float | None
    unsure_rate: float


class Ledger:
    """A project's answers with their prices. An unknown cost is NaN, never zero."""

    def __init__(self, project: Project) -> None:
        self.project = project
        log = load_answer_log(project)
        self.answers, self.untimed = log.timed, log.untimed
        self.estimated = np.isnan(self.answers["cost"])
        self.costs = np.where(self.estimated, self._at_todays_prices(), self.answers["cost"])
        self._totals: dict[Purpose | None, tuple[np.ndarray, np.ndarray]] = {}

    def _at_todays_prices(self) -> np.ndarray:
        # A price is a sum for each answer or a rate for each second, so two calls reveal it.
        prices = np.array(
            [
                [[self.project.price_of(kind, time, role) for time in (0, 1)] for role in ROLES]
                for kind in KINDS
            ],
            float,
        )
        flat, one_second = prices[self.answers["kind"], self.answers["senior"].astype(int)].T
        return flat + (one_second - flat) * self.answers["seconds"]

    @cached_property
    def has_prices(self) -> bool:
        priced = (self.project.price_of(k, 1, role) is not None for k in KINDS for role in ROLES)
        return any(priced) or not self.estimated.all()

    @property
    def estimated_count(self) -> int:
        return int(np.sum(self.estimated & ~np.isnan(self.costs)))

    @property
    def untimed_count(self) -> int:
        return sum(group.count for group in self.untimed)

    @cached_property
    def total(self) -> Spent:
        return self.until(LAST_ID)

    def until(self, answer_id: int, purpose: Purpose | None = None) -> Spent:
        """What the timed answers up to that one cost: all of them, or those for one purpose."""
        if purpose not in self._totals:
            self._totals[purpose] = self._running_totals(purpose)
        ids, totals = self._totals[purpose]
        count = int(np.searchsorted(ids, answer_id, side="right"))
        seconds, cost, estimated, priced_count = totals[count].tolist()
        untimed = not purpose and any(group.first_id <= answer_id for group in self.untimed)
        complete = self.has_prices and priced_count == count and not untimed
        return Spent(
            count, seconds, cost if complete or priced_count else None, estimated, complete
        )

    def _running_totals(self, purpose: Purpose | None) -> tuple[np.ndarray, np.ndarray]:
        rows = self._serves(purpose) if purpose else slice(None)
        answers, known = self.answers[rows], ~np.isnan(self.costs[rows])
        costs = np.where(known, self.costs[rows], 0)
        columns = np.column_stack([answers["seconds"], costs, costs * self.estimated[rows], known])
        return answers["id"].copy(), np.vstack([np.zeros(4), columns.cumsum(axis=0)])

    def by_purpose(self) -> list[PurposeCost]:
        found = []
        for purpose in Purpose:
            spent = self.until(LAST_ID, purpose)
            untimed = sum(group.count for group in self.untimed if group.purpose == purpose)
            found.append(PurposeCost(purpose, spent.count, spent.seconds, spent.cost))
            found.append(PurposeCost(purpose, untimed, None, None))
        return [each for each in found if each.count]

    @cached_property
    def by_kind(self) -> dict[str, KindCost]:
        measuring = Purpose.AUDIT, Purpose.VALIDATION, Purpose.CHECK, Purpose.CERTIFICATE
        asked = self._serves(Purpose.TRAINING, Purpose.CLEANING, *measuring)
        kinds = {}
        for number, kind in enumerate(KINDS):
            rows = asked & (self.answers["kind"] == number)
            if count := int(rows.sum()):
                known = self.costs[rows & ~np.isnan(self.costs)]
                cost = float(known.mean()) if len(known) else None
                seconds, unsure = (
                    self.answers[name][rows].mean() for name in ("seconds", "unsure")
                )
                kinds[kind] = KindCost(kind, count, float(seconds), cost, float(unsure))
        return kinds

    def taught_with(self, kind: str) -> int:
        """How many questions of this kind went to teaching the model."""
        of_kind = self.answers["kind"] == KINDS.index(kind)
        return int(np.sum(of_kind & self._serves(Purpose.TRAINING)))

    def _serves(self, *purposes: Purpose) -> np.ndarray:
        wanted = np.array([purpose in purposes for purpose in Purpose])
        return wanted[self.answers["purpose"]]
