"""Forms that make something, and so must not act twice when a browser sends them again."""

import hashlib
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

V = TypeVar("V", bound=Callable[..., HttpResponseBase])

SENT = "sent_forms"
REMEMBERED = 20


def acts_once(view: V) -> V:
    """For a view that also takes GET. Each drawing of a page has its own CSRF token to go by."""

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if "csrfmiddlewaretoken" in request.POST:
            form = hashlib.sha256(f"{request.path}?{request.POST.urlencode()}".encode()).hexdigest()
            sent = request.session.get(SENT, [])
            if form in sent:
                messages.info(request, "That form had been sent already, so nothing more was made.")
                return redirect(request.path)
            request.session[SENT] = [form, *sent][:REMEMBERED]
        return view(request, *args, **kwargs)

    return cast(V, guarded)
