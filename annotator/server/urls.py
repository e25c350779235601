from django.urls import path

from annotator.server import views

app_name = "server"
urlpatterns = [
    path("healthz", views.health, name="health"),
]
