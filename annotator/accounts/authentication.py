from django.contrib.auth.models import User
from rest_framework import authentication, exceptions

from annotator.accounts.models import Token
from annotator.accounts.tokens import digest_of


class TokenAuthentication(authentication.TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        tokens = Token.objects.select_related("user").filter(user__is_active=True)
        try:
            token = tokens.get(digest=digest_of(key))
        except Token.DoesNotExist:
            raise exceptions.AuthenticationFailed("This token is unknown or revoked.") from None
        return token.user, token
