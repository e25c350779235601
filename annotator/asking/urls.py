from django.urls import path

from annotator.asking import api, pages

app_name = "questions"
urlpatterns = [
    path("api/v1/questions/<int:id>/answer/", api.AnswerView.as_view(), name="answer"),
    path("api/v1/projects/<slug:slug>/questions/lease/", api.LeaseView.as_view(), name="lease"),
    path("api/v1/projects/<slug:slug>/classes/", api.ClassesView.as_view(), name="classes"),
    path("projects/<slug:slug>/annotate/", pages.annotate, name="annotate"),
]
