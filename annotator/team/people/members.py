"""A project's members: their roles, removing them, and password reset by link."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.links import password_link
from annotator.accounts.models import Link
from annotator.accounts.users import existing_user, find_user
from annotator.asking.leases import release_all
from annotator.core.api import validated
from annotator.core.errors import Refusal
from annotator.projects.access import ProjectAPIView
from annotator.projects.models import Membership, Project, Role
from annotator.projects.revisions import lock_tally


def _step_down(project: Project, leaving: User) -> None:
    owners = project.memberships.filter(role=Role.OWNER).values_list("user_id", flat=True)
    if list(owners) == [leaving.pk]:
        raise Refusal(f"{leaving.username} is the only owner. Make someone else an owner first.")
    # Otherwise an owner could keep an invitation, and come back by it after being removed.
    if not leaving.is_superuser:
        project.invitations.filter(created_by=leaving, accepted_by=None).delete()


@transaction.atomic
def set_role(
    project: Project, user: User, role: str, was: str | None = None
) -> tuple[Membership, bool]:
    """Add a member or change their role. Also returns whether they are new.

    `was` is the role that the asker takes them to have, or "" for none.
    """
    lock_tally(project)
    present = project.memberships.filter(user=user).values_list("role", flat=True).first() or ""
    if was is not None and present not in (was, role):
        raise Refusal(
            f"{user.username} has the {present} role, and keeps it. To change it, press Manage."
            if present
            else f"{user.username} has been removed meanwhile, and was not added again."
        )
    if role != Role.OWNER:
        _step_down(project, user)
    return Membership.objects.update_or_create(project=project, user=user, defaults={"role": role})


@transaction.atomic
def remove_member(project: Project, user: User) -> None:
    lock_tally(project)
    _step_down(project, user)
    project.memberships.filter(user=user).delete()
    release_all(project, user)


def may_reset(owner: User, person: User) -> bool:
    """An owner may reset an account that their projects made, and that has no rights beyond them.

    Anyone can be added to a project, so membership alone would let an owner claim a new account
    that is about to be given rights elsewhere.
    """
    if owner == person or not person.is_active:
        return False
    if owner.is_superuser:
        return True
    owned = owner.memberships.filter(role=Role.OWNER).values("project")
    return (
        not person.is_superuser
        and not person.memberships.exclude(project__in=owned).exists()
        and person.invitations.filter(made_account=True, project__in=owned).exists()
    )


@transaction.atomic
def reset_link(owner: User, person: User) -> str:
    if not may_reset(owner, person):
        raise Refusal(
            f"Only an administrator can reset {person.username}'s password, as their account "
            "did not come from your invitation or has rights elsewhere."
        )
    return password_link(person, issued_by=owner)


def withdraw_reset_links(instance: Membership, **_: Any) -> None:
    """When someone's rights change, drop the links that could no longer be made."""
    involved = Q(user=instance.user_id) | Q(issued_by=instance.user_id)
    for link in Link.objects.filter(involved).select_related("user", "issued_by"):
        if link.issued_by and not may_reset(link.issued_by, link.user):
            link.delete()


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
