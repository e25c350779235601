from django.urls import path

from annotator.erasing import pages

ERASE = "projects/<slug:slug>/settings/erase"

app_name = "erasing"
urlpatterns = [
    path(f"{ERASE}/", pages.project, name="project"),
    path(f"{ERASE}/image/<int:image_id>/", pages.image, name="image"),
    path(f"{ERASE}/subject/", pages.subject, name="subject"),
    path(f"{ERASE}/test-images/", pages.remove_test_images, name="test-images"),
]
