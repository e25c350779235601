from django.urls import path

from annotator.integrations import metrics
from annotator.integrations.webhooks import api, pages

PAGE = "projects/<slug:slug>/settings/webhooks"
API = "api/v1/projects/<slug:slug>/webhooks"

app_name = "integrations"
urlpatterns = [
    path("metrics", metrics.metrics, name="metrics"),
    path(f"{PAGE}/", pages.webhooks, name="webhooks"),
    path(f"{PAGE}/<int:id>/", pages.act, name="act"),
    path(f"{API}/", api.WebhooksView.as_view(), name="api-webhooks"),
    path(f"{API}/<int:id>/", api.WebhookView.as_view(), name="api-webhook"),
    path(f"{API}/<int:id>/test/", api.WebhookTestView.as_view(), name="api-test"),
    path(f"{API}/<int:id>/retry/", api.WebhookRetryView.as_view(), name="api-retry"),
    path(f"{API}/<int:id>/deliveries/", api.DeliveriesView.as_view(), name="api-deliveries"),
]
