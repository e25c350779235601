"""Password reset by link. Whoever makes the link could use it, so it must gain them nothing."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotator.accounts.links import password_link
from annotator.accounts.models import Link
from annotator.core.errors import Refusal
from annotator.projects.models import Membership, Role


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
