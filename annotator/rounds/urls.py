from django.urls import path

from annotator.rounds.deep.triggers import DeepRoundView
from annotator.rounds.new_body import api, views

PAGE = "projects/<slug:slug>"
API = f"api/v1/{PAGE}"

app_name = "rounds"
urlpatterns = [
    path(f"{PAGE}/body/accept/", views.accept, name="accept-body"),
    path(f"{PAGE}/body/keep/", views.keep, name="keep-body"),
    path(f"{PAGE}/body/switch/", views.switch, name="switch-body"),
    path(f"{PAGE}/body/compare/", views.compare, name="compare-bodies"),
    path(f"{PAGE}/body/compare/cancel/", views.cancel_comparison, name="cancel-comparison"),
    path(f"{API}/deep-round/", DeepRoundView.as_view(), name="deep-round"),
    path(f"{API}/body/", api.BodyView.as_view(), name="api-body"),
    path(f"{API}/body/strong/", api.StrongBodyView.as_view(), name="api-strong-body"),
    path(f"{API}/body/comparison/", api.ComparisonView.as_view(), name="api-comparison"),
]
