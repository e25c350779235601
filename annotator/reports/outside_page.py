"""The page of the test images, with the serving model's mistakes first."""

import numpy as np
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotator.image_imports.roles import shared_subjects
from annotator.images.models import images_for_test
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.models import Role
from annotator.reports.outside import load_outside_set
from annotator.reports.scoring import NOT_PREDICTED
from annotator.rounds.versions import serving_version

PER_PAGE = 60


@project_page(Role.REVIEWER)
@require_safe
def outside_page(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    outside, version = load_outside_set(project), serving_version(project)
    actual = outside.sample.actual
    predicted = outside.predicted_by(version) if version else np.full(len(actual), NOT_PREDICTED)
    wrong = (predicted != actual) & (predicted != NOT_PREDICTED)
    order = np.lexsort((predicted, actual, ~wrong)).tolist()
    page = Paginator(order, PER_PAGE).get_page(request.GET.get("page"))
    images = images_for_test(project).in_bulk(outside.image_ids[list(page)].tolist())
    tiles = [
        {
            "image": images[image_id],
            "name": outside.names[actual[row]],
            "taken_for": outside.names.get(predicted[row], "no class") if wrong[row] else "",
        }
        for row in page
        if (image_id := outside.image_ids[row]) in images
    ]
    return render_page(
        request,
        access,
        "reports/test_images.html",
        outside=outside,
        count=len(outside) + outside.removed_count,
        version=version,
        score=version and outside.score_of(version),
        shared=shared_subjects(project),
        page=page,
        tiles=tiles,
    )
