"""The pages that let a person in: by password, and by link."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS
from django.db import transaction
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from annotator.accounts.forms import THROTTLED, ResetPasswordForm, SignInForm
from annotator.accounts.links import find_link, spend
from annotator.accounts.models import LinkPurpose
from annotator.accounts.passwords import set_password


class SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm  # type: ignore[assignment]
    redirect_authenticated_user = True

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(company=bool(settings.SAMEKIND_OIDC_ISSUER), **context)

    def form_invalid(self, form: BaseForm) -> HttpResponse:
        status = 429 if form.has_error(NON_FIELD_ERRORS, THROTTLED) else 200
        return self.render_to_response(self.get_context_data(form=form), status=status)


def onward(path: str) -> HttpResponse:
    on_this_site = path.startswith("/") and url_has_allowed_host_and_scheme(path, None)
    return redirect(path if on_this_site else settings.LOGIN_REDIRECT_URL)


def _dead_link(request: HttpRequest, purpose: LinkPurpose) -> HttpResponse:
    return render(request, "accounts/dead_link.html", {"purpose": purpose}, status=410)


@never_cache
@require_GET
def open_sign_in_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = find_link(secret, LinkPurpose.SIGN_IN)
    if link and spend(link):
        login(request, link.user)
    if request.user.is_authenticated:
        return onward(request.GET.get("next", ""))
    return _dead_link(request, LinkPurpose.SIGN_IN)


@never_cache
@require_http_methods(["GET", "POST"])
def open_password_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only sending the form spends the link, because chat programs open links to preview them."""
    link = find_link(secret, LinkPurpose.SET_PASSWORD)
    if link is None:
        return _dead_link(request, LinkPurpose.SET_PASSWORD)
    form = ResetPasswordForm(link.user, request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/set_password.html", {"form": form, "person": link.user})
    with transaction.atomic():
        if not spend(link):
            return _dead_link(request, LinkPurpose.SET_PASSWORD)
        set_password(link.user, form.cleaned_data["password"])
        if not form.cleaned_data.get("keep_tokens"):
            link.user.tokens.all().delete()
        if form.cleaned_data.get("disconnect"):
            link.user.company_identities.all().delete()
    login(request, link.user)
    messages.success(request, "Your password is set.")
    return onward(request.GET.get("next", ""))
