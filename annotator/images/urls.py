from django.urls import path

from annotator.images.serving import PictureView
from annotator.images.storage import CONTEXT, RENDITIONS

app_name = "images"
urlpatterns = [
    path(f"images/<int:id>/{name}", PictureView.as_view(), {"rendition": name}, name)
    for name in (*RENDITIONS, CONTEXT, "model")
]
