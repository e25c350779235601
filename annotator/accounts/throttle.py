"""Limits on guessing passwords, kept in the database to hold across processes and restarts."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from annotator.accounts.models import Attempt
from annotator.accounts.tokens import digest_of

WINDOW = timedelta(minutes=10)
# The tight limit is for one name from one address, so that a stranger cannot easily lock its
# owner out. The loose ones stop a guesser who varies the address, or the name.
TRIES_AT_NAME_FROM_ADDRESS = 5
TRIES_AT_NAME = 30
TRIES_FROM_ADDRESS = 100


def _name_digest(name: str) -> str:
    return digest_of(User.normalize_username(name.strip()[:1000]).casefold())


def _address(request: HttpRequest) -> str:
    """Behind a proxy everyone has its address, and it appends each one's own to this header."""
    forwarded = request.headers.get("X-Forwarded-For", "") if settings.SAMEKIND_URL else ""
    return (forwarded.rpartition(",")[2].strip() or request.META.get("REMOTE_ADDR", ""))[:64]


@transaction.atomic
def admit(request: HttpRequest, name: str) -> bool:
    """Count a try at this name's password, unless there have been too many.

    It is counted before the slow password check, so that parallel guesses count each other.
    """
    now, digest, address = timezone.now(), _name_digest(name), _address(request)
    Attempt.objects.filter(made_at__lte=now - WINDOW).delete()
    at_name = Attempt.objects.filter(name_digest=digest)
    if (
        at_name.filter(address=address).count() >= TRIES_AT_NAME_FROM_ADDRESS
        or at_name.count() >= TRIES_AT_NAME
        or Attempt.objects.filter(address=address).count() >= TRIES_FROM_ADDRESS
    ):
        return False
    Attempt.objects.create(name_digest=digest, address=address, made_at=now)
    return True


def forgive(name: str) -> None:
    Attempt.objects.filter(name_digest=_name_digest(name)).delete()
