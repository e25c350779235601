from django.urls import path

from annotator.predictions import api

app_name = "predictions"
urlpatterns = [
    path("projects/<slug:slug>/predict/", api.predict, name="predict"),
    path("api/v1/projects/<slug:slug>/predict/", api.PredictView.as_view(), name="api"),
    path("api/v1/projects/<slug:slug>/match/", api.MatchView.as_view(), name="match"),
]
