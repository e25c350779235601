from django.urls import path

from annotator.demo import views

app_name = "demo"
urlpatterns = [
    path("projects/<slug:slug>/simulate-answers/", views.simulate_answers, name="simulate-answers"),
]
