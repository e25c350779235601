from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import ensure_csrf_cookie

from annotator.images.models import has_boxes_in
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role


@project_page(Role.ANNOTATOR)
@ensure_csrf_cookie
def annotate(request: HttpRequest, access: Access) -> HttpResponse:
    has_boxes = has_boxes_in(access.project)
    return render_page(request, access, "questions/annotate.html", has_boxes=has_boxes)
