from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role


@project_page(Role.ANNOTATOR)
@ensure_csrf_cookie
def annotate(request: HttpRequest, access: Access) -> HttpResponse:
    has_boxes = access.project.boxes.exists()
    return render_page(request, access, "questions/annotate.html", has_boxes=has_boxes)
