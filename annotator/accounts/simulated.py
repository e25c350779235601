"""The account that simulated answers are recorded under."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

SIMULATED_USERNAME = "simulated"


def simulated_user() -> User:
    """Inactive, so no password, link or token signs it in."""
    locked = {"is_active": False, "password": make_password(None)}
    return User.objects.get_or_create(username=SIMULATED_USERNAME, defaults=locked)[0]
