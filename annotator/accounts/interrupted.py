"""A form that is sent after the sign-in has ended, and an address that only takes a form."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.signals import user_logged_in
from django.contrib.auth.views import redirect_to_login
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render, resolve_url

UNSENT = "unsent_form"

Handler = Callable[[HttpRequest], HttpResponse]


def return_to_forms(get_response: Handler) -> Handler:
    """Signing in leads to the page that held the form, as it cannot send the form again."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if request.path.startswith("/api/"):
            return response
        if request.method == "GET" and response.status_code == 405:
            page = render(request, "405.html", status=405)
            page["Allow"] = response["Allow"]
            return page
        if request.method == "POST" and _asks_to_sign_in(response):
            request.session[UNSENT] = True
            return redirect_to_login(_page_of_form(request))
        return response

    return middleware


def _asks_to_sign_in(response: HttpResponse) -> bool:
    return response.get("Location", "").startswith(f"{resolve_url(settings.LOGIN_URL)}?next=")


def _page_of_form(request: HttpRequest) -> str:
    try:
        page = urlsplit(request.headers.get("Referer", ""))
    except ValueError:
        return request.get_full_path()
    return page._replace(scheme="", netloc="").geturl() or request.get_full_path()


@receiver(user_logged_in)
def say_what_was_not_done(request: HttpRequest, **_: Any) -> None:
    if request.session.pop(UNSENT, False):
        messages.warning(
            request, "Your sign-in had ended, so what you last sent was not done. Do it again."
        )
