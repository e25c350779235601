import pytest
from django.test import Client
from django.urls import reverse


@pytest.fixture
def browse(db):
    """`browse(user)` is a signed-in client that posts forms."""

    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def url(project):
    return lambda name, *parts: reverse(f"team:{name}", args=[project.slug, *parts])
