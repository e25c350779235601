from django.urls import path

from annotator.guide import pages

app_name = "guide"
urlpatterns = [
    path("new-project/", pages.new_project, name="new"),
    path("projects/<slug:slug>/set-up/", pages.set_up, name="set-up"),
]
