import hashlib
import secrets

from django.contrib.auth.models import User

from annotator.accounts.models import Token


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User) -> str:
    """Make an API token. Its secret is returned once and never stored."""
    secret = secrets.token_hex(24)
    Token.objects.create(user=user, digest=digest_of(secret))
    return secret
