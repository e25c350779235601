from django.urls import path

from annotator.jobs import api

app_name = "jobs"
urlpatterns = [
    path("api/v1/jobs/<int:id>/", api.JobView.as_view(), name="job"),
    path("api/v1/projects/<slug:slug>/workers/", api.WorkersView.as_view(), name="workers"),
]
