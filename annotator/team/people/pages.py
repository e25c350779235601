"""The Team page, and what an owner can do from it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.cache import never_cache

from annotator.accounts.address import reachable_by_others, shared_url
from annotator.accounts.users import existing_user
from annotator.core.errors import Refusal
from annotator.core.resending import acts_once
from annotator.projects.access import Access, View, project_page, render_page, role_of
from annotator.projects.models import Role
from annotator.team.pay import pay_context
from annotator.team.people import invitations
from annotator.team.people.members import may_reset, remove_member, reset_link, set_role
from annotator.team.quality.api import set_answers_excluded
from annotator.team.quality.standings import standings

ROLES = "Annotators answer. Reviewers also see results and settle conflicts. Owners do everything."


class InvitationForm(forms.Form):
    note = forms.CharField(label="Who is it for?", max_length=100, required=False)
    role = forms.ChoiceField(choices=Role.choices, help_text=ROLES)


class MemberForm(forms.Form):
    username = forms.CharField(label="Their name here", max_length=150)
    role = forms.ChoiceField(choices=Role.choices)
    # The role that the page showed: none, for somebody who is to be added.
    was = forms.CharField(required=False, widget=forms.HiddenInput)


def _page(request: HttpRequest, access: Access, **context: Any) -> HttpResponse:
    people = standings(access.project)
    usual: dict[str, Any] = {
        "people": people,
        "flagged": [each for each in people if each.flag and not each.excluded],
        "any_flag": any(each.flag for each in people),
        "checked": sum(each.checked for each in people),
        "resettable": [each.user for each in people if may_reset(access.user, each.user)],
        "roles": Role,
        "invitations": invitations.open_invitations().filter(project=access.project),
        "invitation_form": InvitationForm(auto_id="invitation-%s"),
        "member_form": MemberForm(auto_id="member-%s"),
        "reachable": reachable_by_others(),
        **pay_context(access.project, request.GET),
    }
    return render_page(request, access, "team/members.html", **usual | context)


@never_cache
@project_page(Role.OWNER)
def members(request: HttpRequest, access: Access) -> HttpResponse:
    return _page(request, access)


def owner_action(act: Callable[..., HttpResponse | str]) -> View:
    """A form on the Team page. It returns a page, or the news to show back on that page."""

    @never_cache
    @project_page(Role.OWNER)
    @acts_once
    @wraps(act)
    def view(request: HttpRequest, access: Access, **parts: Any) -> HttpResponse:
        if request.method == "POST":
            try:
                outcome = act(request, access, **parts)
            except Refusal as refusal:
                messages.error(request, str(refusal))
            else:
                if isinstance(outcome, HttpResponse):
                    return outcome
                messages.success(request, outcome)
        if role_of(access.user, access.project) != Role.OWNER:
            return redirect("projects:list")
        return redirect("team:members", access.project.slug)

    return view


def _member(access: Access, user_id: int) -> User:
    return get_object_or_404(User, pk=user_id, memberships__project=access.project)


@owner_action
def invite(request: HttpRequest, access: Access) -> HttpResponse:
    form = InvitationForm(request.POST, auto_id="invitation-%s")
    if not form.is_valid():
        return _page(request, access, invitation_form=form)
    link = shared_url(request, invitations.invite(access, **form.cleaned_data))
    label = f"Send this link to one person. It works once, within {invitations.LIFETIME.days} days."
    return _page(request, access, link=link, link_label=label)


@owner_action
def withdraw(request: HttpRequest, access: Access, id: int) -> str:
    if not access.project.invitations.filter(pk=id, accepted_by=None).delete()[0]:
        raise Refusal("That invitation has been used or withdrawn already.")
    return "The invitation is withdrawn."


@owner_action
def give_role(request: HttpRequest, access: Access) -> HttpResponse | str:
    form = MemberForm(request.POST, auto_id="member-%s")
    if not form.is_valid():
        return _page(request, access, member_form=form)
    user, role = existing_user(form.cleaned_data["username"]), form.cleaned_data["role"]
    set_role(access.project, user, role, was=request.POST.get("was"))
    return f"{user.username} now has the {role} role.{_still_an_owner(user)}"


def _still_an_owner(user: User) -> str:
    rights = " As an administrator of this server, they can still do all that an owner can."
    return rights if user.is_superuser else ""


@owner_action
def remove(request: HttpRequest, access: Access, user_id: int) -> str:
    user = _member(access, user_id)
    remove_member(access.project, user)
    gone = "off the list of members" if user.is_superuser else "no longer a member"
    return f"{user.username} is {gone}. Their answers are kept.{_still_an_owner(user)}"


@owner_action
def reset(request: HttpRequest, access: Access, user_id: int) -> HttpResponse:
    user = _member(access, user_id)
    link = shared_url(request, reset_link(access.user, user))
    label = f"Send this link to {user.username}. It sets their password, once."
    return _page(request, access, link=link, link_label=label)


@owner_action
def exclude(request: HttpRequest, access: Access, user_id: int) -> str:
    excluded = request.POST.get("excluded") == "yes"
    user = set_answers_excluded(access, User.objects.filter(pk=user_id).first(), excluded)
    if excluded:
        return (
            f"The next model learns without {user.username}'s answers. They get no questions, "
            "and are paid for none, until you bring their answers back."
        )
    return f"The next model learns from {user.username}'s answers, and they get questions again."
