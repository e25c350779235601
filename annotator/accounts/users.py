"""Making users, and finding one from a typed name."""

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction

from annotator.accounts.simulated import SIMULATED_USERNAME
from annotator.core.errors import Refusal

MAX_NAME_LENGTH = 150


def _tidy(name: str) -> str:
    return User.normalize_username(name.strip()[: 4 * MAX_NAME_LENGTH])


def find_user(name: str) -> User | None:
    """The person of that name, in any letter case."""
    name = _tidy(name)
    if not name.isprintable():
        return None
    people = User.objects.filter(is_active=True).order_by("id")
    return people.filter(username=name).first() or people.filter(username__iexact=name).first()


def existing_user(name: str) -> User:
    if user := find_user(name):
        return user
    raise Refusal(
        f"There is no user called {name!r}. "
        "Invite them from the project's Team page, or run `samekind add-user NAME`."
    )


def free_name(name: str) -> str:
    """The name as it would be stored, if a new user may take it."""
    name = _tidy(name)
    rule = f"A name has up to {MAX_NAME_LENGTH} letters, digits and @ . + - _ and no spaces."
    try:
        User.username_validator(name)
    except ValidationError:
        raise Refusal(rule) from None
    if len(name) > MAX_NAME_LENGTH or not any(map(str.isalnum, name)):
        raise Refusal(rule)
    if name.casefold() == SIMULATED_USERNAME:
        raise Refusal(f"The name '{name}' is kept for simulated answers. Choose another.")
    if User.objects.filter(username__iexact=name).exists():
        raise Refusal(f"The name '{name}' is taken.")
    return name


def create_user(name: str, password: str | None = None, admin: bool = False) -> User:
    """With no password, only a link or a token gets the user in."""
    name = free_name(name)
    try:
        with transaction.atomic():
            return User.objects.create_user(name, password=password, is_superuser=admin)
    except IntegrityError:
        raise Refusal(f"The name '{name}' is taken.") from None


@transaction.atomic
def make_administrator(user: User) -> None:
    user.is_superuser = True
    user.save(update_fields=["is_superuser"])
    # A link that a project's owner made must not grow into a key to the whole server.
    user.links.filter(issued_by__isnull=False).delete()
