from django.urls import path

from annotator.review import pages

app_name = "review"
urlpatterns = [
    path("projects/<slug:slug>/review/", pages.review, name="review"),
    path("projects/<slug:slug>/review/<int:id>/undo/", pages.undo, name="undo-ruling"),
]
