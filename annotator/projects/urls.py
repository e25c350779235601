from django.urls import path

from annotator.projects import api, pages

app_name = "projects"
urlpatterns = [
    path("", pages.project_list, name="list"),
    path("projects/<slug:slug>/settings/", pages.project_settings, name="settings"),
    path("api/v1/projects/", api.ProjectsView.as_view(), name="projects"),
    path("api/v1/projects/<slug:slug>/", api.ProjectView.as_view(), name="project"),
]
