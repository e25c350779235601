from django.urls import path

from annotator.image_imports import api, views
from annotator.image_imports.in_place import api as sources

PROJECT = "api/v1/projects/<slug:slug>"
IMPORT = f"{PROJECT}/image-imports/<int:id>"
SOURCE = f"{PROJECT}/image-sources/<int:id>"

app_name = "image_imports"
urlpatterns = [
    path("projects/<slug:slug>/import/", views.import_page, name="import"),
    path("projects/<slug:slug>/import/<int:id>/notes.csv", views.notes_table, name="notes"),
    path(f"{PROJECT}/image-tables/", api.TableView.as_view(), name="tables"),
    path(f"{PROJECT}/capture-subjects/", api.CaptureSubjectsView.as_view(), name="captures"),
    path(f"{PROJECT}/image-imports/", api.ImportsView.as_view(), name="imports"),
    path(f"{IMPORT}/", api.ImportView.as_view(), name="one-import"),
    path(f"{IMPORT}/files/", api.FilesView.as_view(), name="files"),
    path(f"{IMPORT}/estimate/", api.EstimateView.as_view(), name="estimate"),
    path(f"{IMPORT}/start/", api.StartView.as_view(), name="start"),
    path(f"{IMPORT}/previews/<int:number>/", api.PreviewView.as_view(), name="preview"),
    path(f"{PROJECT}/image-sources/", sources.SourcesView.as_view(), name="sources"),
    path(f"{SOURCE}/", sources.SourceView.as_view(), name="source"),
    path(f"{SOURCE}/check/", sources.CheckView.as_view(), name="check-source"),
    path("projects/<slug:slug>/sources/<int:id>/faults.csv", sources.faults_table, name="faults"),
]
