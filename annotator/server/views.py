from django.db import Error, connection
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from annotator.jobs.queueing import enqueue
from annotator.outages import Outage
from annotator.projects.access import Access, project_page
from annotator.projects.models import Role
from annotator.server.job_kinds import SIMULATED_ANSWERS


def health(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except Error:
        return JsonResponse({"status": Outage.DATABASE}, status=503)
    return JsonResponse({"status": "ok"})


@project_page(Role.OWNER)
@require_POST
def simulate_answers(request: HttpRequest, access: Access) -> HttpResponse:
    if not access.project.is_demo:
        raise Http404("Only the demo takes simulated answers.")
    enqueue(SIMULATED_ANSWERS, access.project, user=access.user)
    return redirect("reports:dashboard", access.project.slug)
