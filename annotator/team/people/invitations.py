"""Invitation links: the only way to an account without a command. No mail is sent."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from annotator.accounts.forms import NewAccountForm
from annotator.accounts.tokens import digest_of, new_secret
from annotator.accounts.users import create_user
from annotator.core.errors import Refusal
from annotator.projects.access import Access, role_of
from annotator.projects.models import Role
from annotator.team.models import Invitation
from annotator.team.people.members import set_role

LIFETIME = timedelta(days=7)


def invite(access: Access, role: str, note: str = "") -> str:
    """The path of a new invitation. It is returned once and never stored."""
    secret = new_secret()
    Invitation.objects.create(
        project=access.project,
        role=role,
        note=note,
        digest=digest_of(secret),
        created_by=access.user,
        expires_at=timezone.now() + LIFETIME,
    )
    return reverse("team:invitation", args=[secret])


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(accepted_by=None, expires_at__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).first()


def adds_nothing_for(invitation: Invitation, user: User) -> bool:
    role = role_of(user, invitation.project)
    return role is not None and Access(invitation.project, user, role).has(Role(invitation.role))


@transaction.atomic
def accept(invitation: Invitation, user: User, made_account: bool = False) -> None:
    """An owner who tries their own link neither spends it nor loses their role."""
    if adds_nothing_for(invitation, user):
        return
    this = open_invitations().filter(pk=invitation.pk)
    if not this.update(accepted_by=user, made_account=made_account):
        raise Refusal("Somebody has just used this invitation. Ask for a new one.")
    set_role(invitation.project, user, invitation.role)


@transaction.atomic
def accept_as_newcomer(invitation: Invitation, name: str, password: str) -> User:
    user = create_user(name, password)
    accept(invitation, user, made_account=True)
    return user


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Only sending the form spends the link, because chat programs open links to preview them."""
    user = request.user if isinstance(request.user, User) else None
    invitation = find_invitation(secret)
    if invitation is None:
        # People keep the link as their way back in.
        if user and (theirs := user.invitations.filter(digest=digest_of(secret)).first()):
            return redirect("questions:annotate", theirs.project.slug)
        return render(request, "accounts/dead_link.html", status=410)

    sent = request.method == "POST"
    form = NewAccountForm(request.POST if sent else None)
    if sent and (user or form.is_valid()):
        try:
            if user:
                accept(invitation, user)
            else:
                name, password = form.cleaned_data["username"], form.cleaned_data["password"]
                login(request, accept_as_newcomer(invitation, name, password))
            return redirect("questions:annotate", invitation.project.slug)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    member = user is not None and adds_nothing_for(invitation, user)
    context = {"invitation": invitation, "form": form, "member": member}
    return render(request, "team/join.html", context)
