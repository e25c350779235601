"""How much a person has done, how fast, and at what cost."""

from dataclasses import dataclass

from django.db.models import Aggregate, Avg, Count, Q, Sum
from django.db.models.functions import TruncDate
from django.http import HttpRequest, HttpResponse

from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Project, Role
from annotator.questions.models import Outcome, Reason

_LIVE = Q(retracted_at=None) & ~Q(outcome=Outcome.SKIPPED)
# The fields of `Work`, for `annotate` and `aggregate` over answers.
WORK: dict[str, Aggregate] = {
    "answer_count": Count("id", filter=_LIVE),
    "unsure_count": Count("id", filter=_LIVE & Q(outcome=Outcome.UNSURE)),
    "seconds_spent": Sum("seconds"),
    "seconds_each": Avg("seconds", filter=_LIVE & ~Q(reason__in=[Reason.RULING, Reason.BULK])),
    "money_spent": Sum("cost"),
}
DAYS_SHOWN = 30


@dataclass(frozen=True)
class Work:
    """Time and cost include skipped and undone questions, as a project's totals do."""

    answer_count: int = 0
    unsure_count: int = 0
    seconds_spent: float | None = None
    seconds_each: float | None = None
    money_spent: float | None = None


def work_by_person(project: Project) -> dict[int, Work]:
    rows = project.answers.filter(author__isnull=False).values_list("author").annotate(**WORK)
    return {person: Work(**dict(zip(WORK, totals, strict=True))) for person, *totals in rows}


@project_page(Role.ANNOTATOR)
def progress(request: HttpRequest, access: Access) -> HttpResponse:
    answers = access.project.answers.filter(author=access.user)
    days = answers.values(day=TruncDate("created_at")).annotate(**WORK).order_by("-day")
    work = Work(**answers.aggregate(**WORK))
    return render_page(request, access, "team/progress.html", work=work, days=days[:DAYS_SHOWN])
