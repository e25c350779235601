from django.urls import path

from annotator.images import serving, views
from annotator.images.importing import api as importing
from annotator.images.storage import RENDITIONS

PROJECT = "api/v1/projects/<slug:slug>"
IMPORT = f"{PROJECT}/image-imports/<int:id>"

app_name = "images"
urlpatterns = [
    *(
        path(f"images/<int:id>/{name}", serving.PictureView.as_view(), {"rendition": name}, name)
        for name in (*RENDITIONS, "model")
    ),
    path("projects/<slug:slug>/import/", views.import_page, name="import"),
    path("projects/<slug:slug>/import/<int:id>/notes.csv", views.notes_table, name="notes"),
    path(f"{PROJECT}/image-tables/", importing.TableView.as_view(), name="tables"),
    path(f"{PROJECT}/image-imports/", importing.ImportsView.as_view(), name="imports"),
    path(f"{IMPORT}/", importing.ImportView.as_view(), name="one-import"),
    path(f"{IMPORT}/files/", importing.FilesView.as_view(), name="files"),
    path(f"{IMPORT}/estimate/", importing.EstimateView.as_view(), name="estimate"),
    path(f"{IMPORT}/start/", importing.StartView.as_view(), name="start"),
    path(f"{IMPORT}/previews/<int:number>/", importing.PreviewView.as_view(), name="preview"),
]
