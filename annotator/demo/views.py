from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.demo.job_kinds import SIMULATED_ANSWERS
from annotator.jobs.queueing import enqueue
from annotator.projects.access import Access, project_page
from annotator.projects.models import Role


@project_page(Role.OWNER)
@require_POST
def simulate_answers(request: HttpRequest, access: Access) -> HttpResponse:
    if not access.project.is_demo:
        raise Http404("Only the demo takes simulated answers.")
    enqueue(SIMULATED_ANSWERS, access.project, user=access.user)
    return redirect("reports:dashboard", access.project.slug)
