from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.users import existing_user, find_user
from annotator.core.api import validated
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Membership, Role
from annotator.team.people.members import remove_member, set_role


class MemberSerializer(serializers.Serializer):
    username = serializers.CharField(source="user.username")
    role = serializers.ChoiceField(Role.choices)


class MembersView(mixins.ListModelMixin, ProjectAPIView):
    serializer_class = MemberSerializer
    queryset = Membership.objects.none()

    def get_queryset(self) -> QuerySet[Membership]:
        return self.access.project.memberships.select_related("user")

    def get(self, request: Request, slug: str) -> Response:
        """The project's members."""
        return self.list(request)

    @extend_schema(responses={200: MemberSerializer, 201: MemberSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a user to the project, or change a member's role."""
        given = validated(MemberSerializer, request.data)
        user = existing_user(given["user"]["username"])
        member, new = set_role(self.access.project, user, given["role"])
        code = status.HTTP_201_CREATED if new else status.HTTP_200_OK
        return Response(MemberSerializer(member).data, status=code)


class MemberView(ProjectAPIView):
    serializer_class = MemberSerializer

    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Remove a member. Their answers stay."""
        project = self.access.project
        member = get_object_or_404(project.memberships, user=find_user(username))
        remove_member(project, member.user)
        return Response(status=status.HTTP_204_NO_CONTENT)
