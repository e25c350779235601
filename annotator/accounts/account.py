"""The account page: a person's own password and tokens."""

from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotator.accounts.forms import ChangePasswordForm, TokenForm
from annotator.accounts.passwords import set_password
from annotator.accounts.tokens import issue_token
from annotator.core.resending import acts_once


def _person(request: HttpRequest) -> User:
    return cast(User, request.user)


def _page(request: HttpRequest, **context: Any) -> HttpResponse:
    user = _person(request)
    usual = {
        "password_form": ChangePasswordForm(request, user),
        "company": bool(settings.SAMEKIND_OIDC_ISSUER),
        "token_form": TokenForm(),
        "tokens": user.tokens.order_by("-id"),
    }
    return render(request, "accounts/account.html", usual | context)


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request)
    user = _person(request)
    form = ChangePasswordForm(request, user, request.POST)
    if not form.is_valid():
        return _page(request, password_form=form)
    set_password(user, form.cleaned_data["password"])
    update_session_auth_hash(request, user)
    tokens = " Your API tokens work until you revoke them." if user.tokens.exists() else ""
    messages.success(
        request, f"Your password is saved, and your other browsers are signed out.{tokens}"
    )
    return redirect("accounts:account")


@never_cache
@login_required
@acts_once
def make_token(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("accounts:account")
    form = TokenForm(request.POST)
    if not form.is_valid():
        return _page(request, token_form=form)
    # Shown in this reply: a redirect would have to store the secret somewhere.
    return _page(request, new_token=issue_token(_person(request), form.cleaned_data["name"]))


@login_required
def revoke_token(request: HttpRequest, id: int) -> HttpResponse:
    if request.method == "POST":
        get_object_or_404(_person(request).tokens, pk=id).delete()
        messages.success(request, "The token is revoked.")
    return redirect("accounts:account")
