from django.http import HttpRequest, HttpResponse

from annotator.core.errors import Refusal
from annotator.predictions.api import MAX_IMAGES
from annotator.predictions.serving import version_to_serve
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role
from annotator.rounds.versions import serving_version

TEMPLATE = "predictions/predict.html"


@project_page(Role.REVIEWER)
def predict(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        version = version_to_serve(access.project)
    except Refusal as refusal:
        obstacle = str(refusal) if serving_version(access.project) else None
        return render_page(request, access, TEMPLATE, obstacle=obstacle)
    return render_page(request, access, TEMPLATE, version=version, max_images=MAX_IMAGES)
