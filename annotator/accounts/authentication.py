from django.contrib.auth.models import User
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions

from annotator.accounts.tokens import digest_of
from annotator.core import sql

_HOLDER = "is_active AND id = (SELECT user_id FROM accounts_token WHERE digest = %s)"


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, str]:
        digest = digest_of(key)
        for user in sql.select(User, _HOLDER, digest):
            return user, digest
        raise exceptions.AuthenticationFailed("This token is unknown or revoked.")


class TokenScheme(OpenApiAuthenticationExtension):
    """Defining this class is what puts the scheme on the OpenAPI page."""

    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "`Token`, a space, and a token from your account page.",
        }
