from django.contrib.auth.models import User
from django.db import transaction

from annotator.accounts.throttle import forgive


@transaction.atomic
def set_password(user: User, password: str) -> None:
    """Django then ends the user's other sessions, which are signed with the old password's hash."""
    user.set_password(password)
    user.save(update_fields=["password"])
    user.links.all().delete()
    forgive(user.username)
