from django.urls import path

from annotator.review import changes, pages, wall_pages

REVIEW = "projects/<slug:slug>/review"
CHANGES = "api/v1/projects/<slug:slug>/label-changes"

app_name = "review"
urlpatterns = [
    path(f"{REVIEW}/", pages.review, name="review"),
    path(f"{REVIEW}/<int:id>/undo/", pages.undo, name="undo-ruling"),
    path(f"{REVIEW}/bulk/", wall_pages.classes, name="walls"),
    path(f"{REVIEW}/bulk/<int:class_id>/", wall_pages.wall, name="wall"),
    path(f"{REVIEW}/bulk/answers/<int:id>/undo/", wall_pages.undo, name="undo-wall"),
    path(f"{REVIEW}/changes/", changes.changes_page, name="changes"),
    path(f"{CHANGES}/", changes.ChangesView.as_view(), name="api-changes"),
    path(f"{CHANGES}.csv", changes.ChangesTableView.as_view(), name="changes-table"),
]
