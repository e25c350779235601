"""A person's own progress. It shows nothing of classes, checks or other people."""

from django.db.models.functions import TruncDate
from django.http import HttpRequest, HttpResponse

from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role
from annotator.team.quality.work import WORK, Work

DAYS_SHOWN = 30


@project_page(Role.ANNOTATOR)
def progress(request: HttpRequest, access: Access) -> HttpResponse:
    answers = access.project.answers.filter(author=access.user)
    days = answers.values(day=TruncDate("created_at")).annotate(**WORK).order_by("-day")
    work = Work(**answers.aggregate(**WORK))
    return render_page(request, access, "team/progress.html", work=work, days=days[:DAYS_SHOWN])
