"""Each app lists its own pages and API routes, with their whole paths."""

from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

urlpatterns = [
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs/", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
    path("", include("annotator.asking.urls")),
    path("", include("annotator.images.urls")),
    path("", include("annotator.image_imports.urls")),
    path("", include("annotator.accounts.urls")),
    path("", include("annotator.projects.urls")),
    path("", include("annotator.jobs.urls")),
    path("", include("annotator.rounds.urls")),
    path("", include("annotator.predictions.urls")),
    path("", include("annotator.reports.urls")),
    path("", include("annotator.gallery.urls")),
    path("", include("annotator.exchange.urls")),
    path("", include("annotator.team.urls")),
    path("", include("annotator.review.urls")),
    path("", include("annotator.erasing.urls")),
    path("", include("annotator.guide.urls")),
    path("", include("annotator.demo.urls")),
    path("", include("annotator.integrations.urls")),
    path("", include("annotator.server.urls")),
]

handler400 = "annotator.core.api.bad_request"
handler404 = "annotator.core.api.not_found"
handler500 = "annotator.core.api.server_error"
