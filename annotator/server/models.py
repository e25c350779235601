from django.db import models


class SigningKey(models.Model):
    """The one key with which web servers that share a database sign their sessions."""

    value = models.CharField(max_length=100)
