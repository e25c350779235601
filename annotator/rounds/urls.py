from annotator.rounds.deep import urls as deep_urls

app_name = "rounds"
urlpatterns = deep_urls.urlpatterns
