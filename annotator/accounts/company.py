"""Company sign-in by OpenID Connect.

An account is found by the provider's own id for the person, and never by a name or an address.
"""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.accounts.models import CompanyIdentity
from annotator.accounts.sign_in import onward
from annotator.accounts.users import create_user
from annotator.core.errors import Refusal

logger = logging.getLogger(__name__)

TRIP = "company_sign_in"
TIMEOUT_SECONDS = 10
NAME_LENGTH = 60
ASK = "Ask whoever runs this server to check"


@never_cache
@require_safe
def begin(request: HttpRequest) -> HttpResponse:
    """Somebody who is signed in already connects their account to the provider's."""
    back = reverse("accounts:company-return")
    back = (
        settings.SAMEKIND_URL + back if settings.SAMEKIND_URL else request.build_absolute_uri(back)
    )
    request.session[TRIP] = {"next": request.GET.get("next", ""), "user": request.user.pk}
    try:
        with _provider() as provider:
            return provider.authorize_redirect(request, back)
    except Refusal as refusal:
        return _turned_away(request, refusal)


@never_cache
@require_safe
def finish(request: HttpRequest) -> HttpResponse:
    trip = request.session.pop(TRIP, None)
    try:
        if not trip or trip["user"] != request.user.pk:
            raise Refusal("That sign-in was not begun in this browser, or has expired. Try again.")
        with _provider() as provider:
            claims = _claims(provider, request)
        if isinstance(request.user, User):
            _connect(request.user, claims)
            messages.success(request, "You can now sign in with your company account.")
            return redirect("accounts:account")
        login(request, _user_for(claims))
    except Refusal as refusal:
        return _turned_away(request, refusal)
    return onward(trip["next"])


def _turned_away(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    messages.error(request, str(refusal))
    return redirect("accounts:account" if request.user.is_authenticated else "accounts:sign-in")


@contextmanager
def _provider() -> Iterator[Any]:
    """The library's client, with its faults put into words."""
    if not (settings.SAMEKIND_OIDC_ISSUER and settings.SAMEKIND_OIDC_CLIENT_ID):
        raise Refusal(
            f"Company sign-in is not set up. {ASK} SAMEKIND_OIDC_ISSUER and "
            "SAMEKIND_OIDC_CLIENT_ID."
        )
    try:
        from authlib.common.errors import AuthlibBaseError
        from joserfc.errors import JoseError
        from requests import RequestException
    except ImportError:
        raise Refusal(
            "Company sign-in needs an extra on the server: pip install '.[oidc]'"
        ) from None
    try:
        yield _client(
            settings.SAMEKIND_OIDC_ISSUER,
            settings.SAMEKIND_OIDC_CLIENT_ID,
            settings.SAMEKIND_OIDC_CLIENT_SECRET,
        )
    except (RequestException, RuntimeError) as error:
        logger.warning("Company sign-in failed: %s", error)
        raise Refusal(
            "The company's sign-in service cannot be reached. Try again later. "
            f"{ASK} SAMEKIND_OIDC_ISSUER if it lasts."
        ) from None
    except (AuthlibBaseError, JoseError) as error:
        logger.warning("Company sign-in failed: %s", error)
        raise Refusal(_in_words(getattr(error, "error", ""))) from None


def _in_words(code: str | None) -> str:
    if code == "access_denied":
        return "The company's sign-in was cancelled or refused."
    if code in ("invalid_client", "unauthorized_client"):
        return (
            "The company's sign-in service does not know this server. "
            f"{ASK} SAMEKIND_OIDC_CLIENT_ID and SAMEKIND_OIDC_CLIENT_SECRET."
        )
    return (
        "The company's sign-in could not be confirmed. Try again. The server's log has the cause."
    )


@lru_cache(maxsize=1)
def _client(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "company",
        client_id=client_id,
        client_secret=secret or None,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid profile email",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


def _claims(provider: Any, request: HttpRequest) -> Mapping[str, Any]:
    """The library checks the state, and the token's signature, issuer, audience, nonce and age."""
    claims = provider.authorize_access_token(request).get("userinfo")
    if not claims:
        raise Refusal(
            "The company's sign-in service did not say who you are. "
            f"{ASK} that it speaks OpenID Connect."
        )
    if domains := settings.SAMEKIND_OIDC_DOMAINS:
        domain = str(claims.get("email", "")).rpartition("@")[2].lower()
        if claims.get("email_verified") not in (True, "true") or domain not in domains:
            raise Refusal(f"This server takes only verified addresses at {', '.join(domains)}.")
    return claims


def _identity(claims: Mapping[str, Any]) -> dict[str, str]:
    return {"issuer": claims["iss"], "subject": claims["sub"]}


def _connect(user: User, claims: Mapping[str, Any]) -> None:
    found, _ = CompanyIdentity.objects.get_or_create(**_identity(claims), defaults={"user": user})
    if found.user != user:
        raise Refusal(f"That company account already signs in here as {found.user.username}.")


@transaction.atomic
def _user_for(claims: Mapping[str, Any]) -> User:
    if found := CompanyIdentity.objects.filter(**_identity(claims)).first():
        if not found.user.is_active:
            raise Refusal("Your account on this server has been closed.")
        return found.user
    user = _new_user(str(claims.get("preferred_username") or claims.get("email") or ""))
    _connect(user, claims)
    return user


def _new_user(wanted: str) -> User:
    """A name that is taken gets a number. Its owner's account is never touched."""
    stem = re.sub(r"[^\w.+-]+", "-", User.normalize_username(wanted).partition("@")[0])
    stem = stem[:NAME_LENGTH] if any(map(str.isalnum, stem[:NAME_LENGTH])) else "colleague"
    for number in count(1):
        with suppress(Refusal):
            return create_user(stem if number == 1 else f"{stem}-{number}")
    raise AssertionError
