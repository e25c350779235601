"""Who belongs to a project. Removing a person keeps their answers."""

from django.contrib.auth.models import User
from django.db import transaction

from annotator.asking.leases import release
from annotator.core.errors import Refusal
from annotator.projects.models import Membership, Project, Role
from annotator.projects.revisions import lock_tally
from annotator.questions.models import QuestionState


def _step_down(project: Project, leaving: User) -> None:
    owners = project.memberships.filter(role=Role.OWNER).values_list("user_id", flat=True)
    if list(owners) == [leaving.pk]:
        raise Refusal(f"{leaving.username} is the only owner. Make someone else an owner first.")
    # Otherwise an owner could keep an invitation, and come back by it after being removed.
    if not leaving.is_superuser:
        project.invitations.filter(created_by=leaving, accepted_by=None).delete()


@transaction.atomic
def set_role(project: Project, user: User, role: str) -> tuple[Membership, bool]:
    """Add a member or change their role. Also returns whether they are new."""
    lock_tally(project)
    if role != Role.OWNER:
        _step_down(project, user)
    return Membership.objects.update_or_create(project=project, user=user, defaults={"role": role})


@transaction.atomic
def remove_member(project: Project, user: User) -> None:
    lock_tally(project)
    _step_down(project, user)
    project.memberships.filter(user=user).delete()
    for question in project.questions.filter(state=QuestionState.LEASED, holder=user):
        release(question)
