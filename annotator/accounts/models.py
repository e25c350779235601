from django.contrib.auth.models import User
from django.db import models


class Token(models.Model):
    """An API token. Only its hash is kept, so a copy of the database signs nobody in."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)


class LinkPurpose(models.TextChoices):
    SIGN_IN = "sign_in"
    SET_PASSWORD = "set_password"


class Link(models.Model):
    """A link into one account that works once. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="links")
    purpose = models.CharField(max_length=20, choices=LinkPurpose)
    digest = models.CharField(max_length=64, unique=True)
    # Empty for a link made by command.
    issued_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    expires_at = models.DateTimeField()


class Attempt(models.Model):
    """A recent try at a password that has not succeeded."""

    # Hashed, because people type their password into the name field by mistake.
    name_digest = models.CharField(max_length=64)
    address = models.CharField(max_length=64)
    made_at = models.DateTimeField(db_index=True)


class CompanyIdentity(models.Model):
    """Who somebody is to an OpenID Connect provider."""

    user = models.ForeignKey(User, models.CASCADE, related_name="company_identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["issuer", "subject"], name="one_user_each")]
