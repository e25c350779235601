"""Links that sign a person in, or let them set a password, once."""

from datetime import timedelta
from urllib.parse import urlencode

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import Link, LinkPurpose
from annotator.accounts.tokens import digest_of, new_secret

LIFETIMES = {LinkPurpose.SIGN_IN: timedelta(days=1), LinkPurpose.SET_PASSWORD: timedelta(days=3)}


def _issue(user: User, purpose: LinkPurpose, issued_by: User | None = None) -> str:
    now, secret = timezone.now(), new_secret()
    Link.objects.filter(expires_at__lte=now).delete()
    Link.objects.create(
        user=user,
        purpose=purpose,
        digest=digest_of(secret),
        issued_by=issued_by,
        expires_at=now + LIFETIMES[purpose],
    )
    return secret


def sign_in_link(user: User, next_path: str = "") -> str:
    """The path of a link that signs the user in and goes on to `next_path`."""
    path = reverse("accounts:sign-in-link", args=[_issue(user, LinkPurpose.SIGN_IN)])
    return f"{path}?{urlencode({'next': next_path}, safe='/')}" if next_path else path


@transaction.atomic
def password_link(user: User, issued_by: User | None = None) -> str:
    """The path of a link that sets the user's password. It replaces any earlier one."""
    user.links.filter(purpose=LinkPurpose.SET_PASSWORD).delete()
    secret = _issue(user, LinkPurpose.SET_PASSWORD, issued_by)
    return reverse("accounts:password-link", args=[secret])


def _open_links(purpose: LinkPurpose) -> QuerySet[Link]:
    return Link.objects.filter(purpose=purpose, expires_at__gt=timezone.now(), user__is_active=True)


def find_link(secret: str, purpose: LinkPurpose) -> Link | None:
    return _open_links(purpose).select_related("user").filter(digest=digest_of(secret)).first()


def spend(link: Link) -> bool:
    """Of two requests that race for a link, only the one whose delete removes the row has it."""
    deleted, _ = Link.objects.filter(pk=link.pk).delete()
    return bool(deleted)
