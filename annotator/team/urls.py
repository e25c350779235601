from django.urls import path

from annotator.team.pay import PayView
from annotator.team.people import pages as people
from annotator.team.people.invitations import join
from annotator.team.people.members import MembersView, MemberView
from annotator.team.quality.api import ExclusionView, QualityView
from annotator.team.quality.work import progress

PROJECT = "projects/<slug:slug>"
TEAM = f"{PROJECT}/team"
API = f"api/v1/{PROJECT}"

app_name = "team"
urlpatterns = [
    path("join/<slug:secret>/", join, name="invitation"),
    path(f"{TEAM}/", people.members, name="members"),
    path(f"{TEAM}/invitations/", people.invite, name="invite"),
    path(f"{TEAM}/invitations/<int:id>/withdraw/", people.withdraw, name="withdraw"),
    path(f"{TEAM}/role/", people.give_role, name="give-role"),
    path(f"{TEAM}/<int:user_id>/remove/", people.remove, name="remove"),
    path(f"{TEAM}/<int:user_id>/password-link/", people.reset, name="reset"),
    path(f"{TEAM}/<int:user_id>/exclusion/", people.exclude, name="exclude"),
    path(f"{PROJECT}/progress/", progress, name="progress"),
    path(f"{API}/members/", MembersView.as_view(), name="api-members"),
    path(f"{API}/members/<str:username>/", MemberView.as_view(), name="api-member"),
    path(f"{API}/pay.csv", PayView.as_view(), name="pay"),
    path(f"{API}/quality/", QualityView.as_view(), name="api-quality"),
    path(f"{API}/quality/<str:username>/exclusion/", ExclusionView.as_view(), name="api-exclusion"),
]
