from django.urls import path

from annotator.team import members_api

API = "api/v1/projects/<slug:slug>"

app_name = "team"
urlpatterns = [
    path(f"{API}/members/", members_api.MembersView.as_view(), name="api-members"),
    path(f"{API}/members/<str:username>/", members_api.MemberView.as_view(), name="api-member"),
]
