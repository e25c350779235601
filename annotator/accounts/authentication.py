from django.contrib.auth.models import User
from django.db.models import QuerySet
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions

from annotator.accounts.tokens import digest_of
from annotator.core.prepared import prepared


@prepared
def _holders(digest: str) -> QuerySet[User]:
    return User.objects.filter(tokens__digest=digest, is_active=True)


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, str]:
        digest = digest_of(key)
        for user in _holders(digest):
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
