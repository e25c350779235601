from django.urls import path

from annotator.rounds.deep.api import DeepRoundView

app_name = "rounds"
urlpatterns = [
    path("api/v1/projects/<slug:slug>/deep-round/", DeepRoundView.as_view(), name="deep-round"),
]
