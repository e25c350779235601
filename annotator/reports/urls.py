from django.urls import path

from annotator.reports import api, certificate, views
from annotator.reports.outside_page import outside_page

PAGE = "projects/<slug:slug>"
API = f"api/v1/{PAGE}"

app_name = "reports"
urlpatterns = [
    path(f"{PAGE}/", views.dashboard, name="dashboard"),
    path(f"{PAGE}/audit/order/", views.order_audit, name="order-audit"),
    path(f"{PAGE}/certificate/", certificate.page, name="certificate"),
    path(
        f"{PAGE}/certificate/keep-going/",
        certificate.choose,
        {"action": certificate.KEEP_GOING},
        name="keep-going",
    ),
    path(
        f"{PAGE}/certificate/check/",
        certificate.choose,
        {"action": certificate.CHECK},
        name="check",
    ),
    path(f"{PAGE}/lead-measure/", views.lead_measure, name="lead-measure"),
    path(f"{PAGE}/models/", views.models, name="models"),
    path(f"{PAGE}/models/unpin/", views.pin, name="unpin"),
    path(f"{PAGE}/models/<int:number>/", views.version, name="version"),
    path(f"{PAGE}/models/<int:number>/pin/", views.pin, name="pin"),
    path(f"{PAGE}/models/test-images/", outside_page, name="test-images"),
    path(f"{API}/certificate/", certificate.CertificateView.as_view(), name="api-certificate"),
    path(f"{API}/curve/", api.CurveView.as_view(), name="api-curve"),
    path(f"{API}/report/", api.SummaryView.as_view(), name="api-report"),
    path(f"{API}/report/<slug:table>.csv", api.ProjectTableView.as_view(), name="table"),
    path(f"{API}/models/", api.ModelListView.as_view(), name="api-models"),
    path(f"{API}/models/<int:id>/", api.ModelView.as_view(), name="api-model"),
    path(f"{API}/models/<int:id>/pin/", api.PinView.as_view(), name="api-pin"),
    path(
        f"{API}/models/<int:id>/<slug:table>.csv",
        api.VersionTableView.as_view(),
        name="version-table",
    ),
]
