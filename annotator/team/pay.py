"""What each person has earned in each period. It adds up to the dashboard's cost."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.db.models import BooleanField, Count, ExpressionWrapper, Q, Sum
from django.db.models.functions import TruncDate
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request

from annotator.core.api import validated
from annotator.projects.models import Project, Role
from annotator.reports.answer_log import UNTIMED
from annotator.reports.api import CSV, TableView

PERIODS = ("month", "week", "day", "all")


@dataclass
class Pay:
    """Skipped and undone questions count, as their time was spent."""

    person: str
    first_day: date
    last_day: date
    currency: str
    questions: int = 0
    seconds: float = 0
    amount: float = 0
    # The part of `amount` for answers given before there was a price, at today's prices.
    estimated: float = 0
    unpriced: int = 0


def pay_statement(
    project: Project, period: str = "month", start: date | None = None, end: date | None = None
) -> list[Pay]:
    """The latest period first. Days are in UTC, and both ends count."""
    answers = project.answers.exclude(UNTIMED).annotate(
        day=TruncDate("created_at"), unpriced=ExpressionWrapper(Q(cost=None), BooleanField())
    )
    answers = answers.filter(day__gte=start or date.min, day__lte=end or date.max)
    groups = list(
        answers.values_list(
            "day", "author__username", "imported_author", "kind", "author_role", "unpriced"
        ).annotate(Count("id"), Sum("seconds"), Sum("cost"))
    )
    days = [group[0] for group in groups]
    lines: dict[tuple[date, str], Pay] = {}
    for day, username, imported, kind, role, unpriced, count, seconds, cost in groups:
        first, last = _period_of(day, period) or (start or min(days), end or max(days))
        person = username or f"{imported or 'Nobody named'} (imported)"
        span = max(first, start or first), min(last, end or last)
        line = lines.setdefault((first, person), Pay(person, *span, project.currency))
        line.questions += count
        line.seconds += seconds
        if not unpriced:
            line.amount += cost
        elif (each := project.price_of(kind, seconds / count, role or Role.ANNOTATOR)) is None:
            line.unpriced += count
        else:
            line.amount += count * each
            line.estimated += count * each
    return sorted(lines.values(), key=lambda line: (-line.first_day.toordinal(), line.person))


def _period_of(day: date, period: str) -> tuple[date, date] | None:
    if period == "month":
        first = day.replace(day=1)
        return first, (first + timedelta(days=31)).replace(day=1) - timedelta(days=1)
    if period == "week":
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(days=6)
    return (day, day) if period == "day" else None


class PayQuerySerializer(serializers.Serializer):
    period = serializers.ChoiceField(PERIODS, default="month")
    start = serializers.DateField(required=False, help_text="The first day to count, in UTC.")
    end = serializers.DateField(required=False, help_text="The last.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.get("start", date.min) > attrs.get("end", date.max):
            raise serializers.ValidationError("The first day is after the last.")
        return attrs


class Amount(serializers.FloatField):
    """With more decimals than money has, or the lines would not add up to the total."""

    def to_representation(self, value: float) -> Any:
        return round(value, 6)


class PaySerializer(serializers.Serializer):
    person = serializers.CharField()
    first_day = serializers.DateField()
    last_day = serializers.DateField()
    questions = serializers.IntegerField()
    seconds = Amount()
    amount = Amount()
    currency = serializers.CharField()
    estimated = Amount()
    unpriced = serializers.IntegerField()


class PayView(TableView):
    read_role = Role.OWNER

    @extend_schema(operation_id="pay_table", parameters=[PayQuerySerializer], responses=CSV)
    def get(self, request: Request, slug: str) -> HttpResponse:
        """Each person's questions, time and pay in each period, as CSV."""
        wanted = validated(PayQuerySerializer, request.query_params)
        return self.reply("pay", PaySerializer, pay_statement(self.access.project, **wanted))


def pay_context(project: Project, query: Any) -> dict[str, Any]:
    """For the Team page."""
    asked = PayQuerySerializer(data=query)
    lines = pay_statement(project, **asked.validated_data) if asked.is_valid() else []
    return {
        "pay": lines,
        "pay_error": "Give two dates, the earlier one first." if asked.errors else "",
        "pay_periods": PERIODS,
        **{
            f"pay_{name}": sum(getattr(line, name) for line in lines)
            for name in ("questions", "seconds", "amount", "estimated", "unpriced")
        },
    }
