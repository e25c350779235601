"""The page that an invitation link opens."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.accounts.forms import NewAccountForm
from annotator.accounts.tokens import digest_of
from annotator.core.errors import Refusal
from annotator.team.people import invitations


@never_cache
def join(request: HttpRequest, secret: str) -> HttpResponse:
    """Only sending the form spends the link, because chat programs open links to preview them."""
    user = request.user if isinstance(request.user, User) else None
    invitation = invitations.find_invitation(secret)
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
                invitations.accept(invitation, user)
            else:
                name, password = form.cleaned_data["username"], form.cleaned_data["password"]
                login(request, invitations.accept_as_newcomer(invitation, name, password))
            return redirect("questions:annotate", invitation.project.slug)
        except Refusal as refusal:
            messages.error(request, str(refusal))
    member = user is not None and invitations.adds_nothing_for(invitation, user)
    context = {"invitation": invitation, "form": form, "member": member}
    return render(request, "team/join.html", context)
