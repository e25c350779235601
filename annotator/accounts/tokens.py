import hashlib
import secrets

from django.contrib.auth.models import User

from annotator.accounts.models import Token


def new_secret() -> str:
    return secrets.token_hex(24)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User, name: str = "") -> str:
    """Make an API token. Its secret is returned once and never stored."""
    secret = new_secret()
    Token.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret
